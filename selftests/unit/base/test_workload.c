// SPDX-License-Identifier: GPL-2.0-only
/* The names of workloads, against the paths that systemd and the runtimes make. */

#include "support.h"

#include "base/workload.h"

#define SHORT_ID "0123456789ab"
#define ID SHORT_ID "cdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define POD "5f0c2a8e-1b7d-4c3a-9e6f-0a1b2c3d4e5f"
#define POD_SLICE "kubepods-pod5f0c2a8e_1b7d_4c3a_9e6f_0a1b2c3d4e5f.slice"
#define STATIC_POD "5f0c2a8e1b7d4c3a9e6f0a1b2c3d4e5f"
#define POSTGRES \
	"/system.slice/system-postgresql.slice/postgresql@15-main.service"

static bool matches(const char *list, const char *path)
{
	g_auto(GStrv) names = workload_split(list);
	g_auto(GStrv) globs = workload_globs(names);

	return workload_has(globs, path);
}

static void lists_are_split_into_plain_names(void **state)
{
	static const char *const cases[][2] = {
		{ " a, b\tc\r\nd,,", "a|b|c|d" },
		{ "/a b,c,/d/, e", "/a b,c|/d|e" },
		{ "/a,\n/b,,/c", "/a|/b|/c" },
		{ "0::/a/../b//c", "/b/c" },
		{ "4:cpu,cpuacct:/a", "/a" },
		{ "/sys/fs/cgroup/cpu,cpuacct/a", "/a" },
		{ "/sys/fs/cgroup/cpus", "/cpus" },
		{ "/sys/fs/cgroup\na", "/|a" },
		{ "/sys/fs/cgroups", "/sys/fs/cgroups" },
		{ "containerd://" ID, ID },
		{ ", ", "" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_auto(GStrv) names = workload_split(cases[i][0]);
		g_autofree char *joined = g_strjoinv("|", names);

		assert_string_equal(joined, cases[i][1]);
	}
}

static void names_match_their_cgroups(void **state)
{
	static const char *const cases[][2] = {
		{ "redis", "/system.slice/redis.service/workers" },
		{ "postgresql", POSTGRES },
		{ "postgresql.service", POSTGRES },
		{ "postgresql@", POSTGRES },
		{ "postgresql@15-main", POSTGRES },
		{ "post*", POSTGRES },
		{ "system", POSTGRES },
		{ "nginx,/system.slice", POSTGRES },
		{ "/", "" },
		{ "a\\x2db", "/system.slice/a\\x2db.service" },
		{ SHORT_ID, "/system.slice/docker-" ID ".scope" },
		{ "0123456789AB", "/docker/" ID },
		{ ID, "/machine.slice/libpod-" ID ".scope/container" },
		{ SHORT_ID, "/system.slice/" POD_SLICE ":cri-containerd:" ID },
		{ POD, "/kubepods.slice/" POD_SLICE "/crio-" ID ".scope" },
		{ "pod" POD, "/kubepods/burstable/pod" POD },
		{ STATIC_POD, "/kubepods/burstable/pod" STATIC_POD "/" ID },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		if (!matches(cases[i][0], cases[i][1]))
			fail_msg("%s misses %s", cases[i][0], cases[i][1]);
}

static void names_match_no_others(void **state)
{
	static const char *const cases[][2] = {
		{ "redis", "/system.slice/redis-server.service" },
		{ "postgresql@14-main", POSTGRES },
		{ "/system-postgresql.slice", POSTGRES },
		{ "system.service", POSTGRES },
		{ SHORT_ID, "/machine.slice/libpod-conmon-" ID ".scope" },
		{ "docker://", POSTGRES },
		{ ".", POSTGRES },
		{ "a/..", POSTGRES },
		{ "redis", "" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		if (matches(cases[i][0], cases[i][1]))
			fail_msg("%s matches %s", cases[i][0], cases[i][1]);
}

static void a_known_path_is_no_pattern(void **state)
{
	g_autofree char *glob = workload_glob_of("/a[1]*\\x2d");
	char *globs[] = { glob, NULL };

	assert_true(workload_has(globs, "/a[1]*\\x2d/b"));
	assert_false(workload_has(globs, "/a1x2d"));
	assert_false(workload_has(globs, "/a[1]*\\x2d.service"));
}

static void the_name_of_a_path_finds_it_again(void **state)
{
	static const char *const cases[][2] = {
		{ POSTGRES "/a", "postgresql@15-main.service" },
		{ "/machine.slice/libpod-" ID ".scope/init.scope", SHORT_ID },
		{ "/libpod-conmon-" ID ".scope", "libpod-conmon-" ID ".scope" },
		{ "/other-" ID ".scope", "other-" ID ".scope" },
		{ "/jobs/a b", "/jobs/a b" },
		{ "/", "/" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *name = workload_of(cases[i][0]);

		assert_string_equal(name, cases[i][1]);
		assert_true(matches(name, cases[i][0]));
	}
}

static void only_a_bare_word_may_be_a_mistake(void **state)
{
	assert_false(workload_is_explicit("redis"));
	assert_true(workload_is_explicit("redis.service"));
	assert_true(workload_is_explicit("/redis"));
	assert_true(workload_is_explicit(SHORT_ID));
	assert_true(workload_is_explicit(POD));
}

static void the_nearest_are_suggested(void **state)
{
	char *paths[] = { "/", "/a.slice/cron.service", POSTGRES,
			  (POSTGRES "/a"), NULL };
	g_autofree char *some = workload_suggest("postgersql", paths);
	g_autofree char *none = workload_suggest("a", (char *[]){ "/", NULL });

	assert_string_equal(
		some,
		"; did you mean postgresql@15-main.service or cron.service?");
	assert_string_equal(none, "");
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		cmocka_unit_test(lists_are_split_into_plain_names),
		cmocka_unit_test(names_match_their_cgroups),
		cmocka_unit_test(names_match_no_others),
		cmocka_unit_test(a_known_path_is_no_pattern),
		cmocka_unit_test(the_name_of_a_path_finds_it_again),
		cmocka_unit_test(only_a_bare_word_may_be_a_mistake),
		cmocka_unit_test(the_nearest_are_suggested),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
