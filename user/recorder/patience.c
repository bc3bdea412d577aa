// SPDX-License-Identifier: GPL-2.0-only

#include <poll.h>

#include "base/clock.h"
#include "recorder/patience.h"

static bool is_end_wanted(const struct patience *p)
{
	struct pollfd causes[] = {
		{ .fd = p->interrupt_fds[0], .events = POLLIN },
		{ .fd = p->interrupt_fds[1], .events = POLLIN },
		{ .fd = p->device }, /* for its hangup */
	};

	return p->impatient || poll(causes, G_N_ELEMENTS(causes), 0) > 0;
}

bool patience_await(const struct patience *p, struct proxy *proxy,
		    uint64_t stall_limit, GError **error)
{
	struct pollfd answer = { .fd = proxy_fd(proxy), .events = POLLIN };
	const struct recorder_callbacks *callbacks = p->callbacks;
	struct stall stall = {};
	bool told = false;

	while (poll(&answer, 1, WATCH_PERIOD_MS) <= 0) {
		uint64_t stalled = stall_length(&stall, proxy_progress(proxy));
		const char *name = output_name(proxy_name(proxy));

		if (callbacks->tick)
			callbacks->tick(callbacks->data);
		if (stalled < stall_limit)
			continue;
		if (is_end_wanted(p)) {
			proxy_abandon(proxy);
			return fail_with(
				error, ETIMEDOUT,
				"gave up on %s, which does not respond", name);
		}
		if (!told)
			callbacks->stalled(callbacks->data, name, false);
		told = true;
	}
	return proxy_answer(proxy, error);
}

struct proxy *patience_open(const struct patience *p,
			    const struct destination *to, GError **error)
{
	struct proxy *proxy = proxy_new(to, error);

	if (!proxy)
		return NULL;
	proxy_ask(proxy, PROXY_OPEN);
	if (!patience_await(p, proxy, STALL_LIMIT_NS, error))
		g_clear_pointer(&proxy, proxy_free);
	return proxy;
}
