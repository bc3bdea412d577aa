// SPDX-License-Identifier: GPL-2.0-only

#include <arpa/inet.h>
#include <stdio.h>
#include <sys/random.h>

#include "redact/standins.h"

#define HEX "0123456789abcdef"
#define NAME_DIGITS 12
/* The lengths of a container's id: as "docker ps" shows it, and whole. */
#define SHORT_ID 12
#define WHOLE_ID 64
#define POINTER_MASK 0x7ffffffffff8ULL

/* These are on every machine, or are our own words for what has no file. */
#define COMMON_PARTS                                                        \
	". .. dev null zero tty pts ptmx proc sys tmp system user machine " \
	"init kubepods kernel [ringside] [jit] [anon] [vdso]"
#define UNIT_TYPES ".service .scope .slice .socket .mount .swap"
#define RUNTIMES                                                      \
	"docker- libpod- libpod-conmon- crio- crio-conmon- nerdctl- " \
	"cri-containerd-"

union digest {
	uint8_t bytes[32];
	uint64_t number;
};

GHmac *key_new(void)
{
	uint8_t secret[32];
	GHmac *key;

	if (getentropy(secret, sizeof(secret)))
		g_error("cannot make a key to redact with: %s",
			g_strerror(errno));
	key = g_hmac_new(G_CHECKSUM_SHA256, secret, sizeof(secret));
	explicit_bzero(secret, sizeof(secret));
	return key;
}

static union digest digest_of(const GHmac *key, const void *data, size_t size)
{
	g_autoptr(GHmac) hmac = g_hmac_copy(key);
	union digest digest;
	size_t room = sizeof(digest.bytes);

	g_hmac_update(hmac, data, (gssize)size);
	g_hmac_get_digest(hmac, digest.bytes, &room);
	return digest;
}

static void add_digits(const GHmac *key, GString *out, const char *text,
		       size_t size, unsigned int count)
{
	union digest digest = digest_of(key, text, size);

	for (unsigned int i = 0; i < count; i++)
		g_string_append_c(out,
				  HEX[digest.bytes[i / 2] >> i % 2 * 4 & 15]);
}

bool is_one_of(const char *text, const char *words)
{
	size_t size = strlen(text);

	for (const char *end; *words; words = end + !!*end) {
		end = strchrnul(words, ' ');
		if ((size_t)(end - words) == size && !memcmp(words, text, size))
			return true;
	}
	return false;
}

/* The letter keeps it from reading as a number or as a container's id. */
void standin_name(const GHmac *key, GString *out, const char *text)
{
	if (!*text)
		return;
	g_string_append_c(out, 'x');
	add_digits(key, out, text, strlen(text), NAME_DIGITS);
}

/* The stand-in of a short id begins that of the whole one. */
static bool add_container(const GHmac *key, GString *out, const char *stem)
{
	const char *dash = strrchr(stem, '-'), *id = dash ? dash + 1 : stem;
	g_autofree char *runtime = g_strndup(stem, id - stem);
	size_t size = strspn(id, HEX);

	if (id[size] || (size != SHORT_ID && size != WHOLE_ID) ||
	    (*runtime && !is_one_of(runtime, RUNTIMES)))
		return false;

	g_string_append(out, runtime);
	add_digits(key, out, id, SHORT_ID, SHORT_ID);
	add_digits(key, out, id, size, size - SHORT_ID);
	return true;
}

/* A unit keeps its type, and an instance stays one of its template. */
static void add_part(const GHmac *key, GString *out, const char *part)
{
	const char *dot = strrchr(part, '.');
	const char *type = dot && is_one_of(dot, UNIT_TYPES) ? dot : "";
	g_autofree char *stem = g_strndup(part, strlen(part) - strlen(type));
	char *at = strchr(stem, '@');

	if (at)
		*at = '\0';
	if (is_one_of(stem, COMMON_PARTS))
		g_string_append(out, stem);
	else if (!add_container(key, out, stem))
		standin_name(key, out, stem);
	if (at)
		standin_name(key, g_string_append_c(out, '@'), at + 1);
	g_string_append(out, type);
}

/* The recorder's words for a mount or a cgroup that it could not name. */
static int unnamed_length(const char *path)
{
	int length = 0;

	if (*path == '(' &&
	    sscanf(path, "(%*10[0-9]:%*10[0-9])%n", &length) >= 0 && !length)
		(void)sscanf(path, "(cgroup %*20[0-9])%n", &length);
	return length;
}

void standin_path(const GHmac *key, GString *out, const char *text)
{
	int start = unnamed_length(text);
	g_auto(GStrv) parts = g_strsplit(text + start, "/", -1);

	g_string_append_len(out, text, start);
	for (char **part = parts; *part; part++) {
		add_part(key, out, *part);
		if (part[1])
			g_string_append_c(out, '/');
	}
}

void standin_program(const GHmac *key, GString *out, const char *text)
{
	const char *slash = strrchr(text, '/'),
		   *name = slash ? slash + 1 : text;
	g_autofree char *folder = g_strndup(text, name - text);

	standin_path(key, out, folder);
	g_string_append(out, name);
}

/* 240.0.0.0/4 is reserved, so nobody will take a stand-in for a real address. */
uint64_t standin_ipv4(const GHmac *key, uint64_t number)
{
	uint32_t address = ntohl(number);

	if (address == INADDR_ANY ||
	    address >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET)
		return (uint32_t)number;
	return htonl(
		0xf0000000 |
		(uint32_t)digest_of(key, &address, sizeof(address)).number);
}

/* Likewise 2001:db8::/32, which is for documentation. */
static void replace_ipv6(const GHmac *key, struct in6_addr *address)
{
	if (IN6_IS_ADDR_UNSPECIFIED(address) || IN6_IS_ADDR_LOOPBACK(address))
		return;
	memcpy(address, digest_of(key, address, sizeof(*address)).bytes,
	       sizeof(*address));
	address->s6_addr32[0] = htonl(0x20010db8);
}

void standin_address(const GHmac *key, GString *out, const char *text)
{
	int family = strchr(text, ':') ? AF_INET6 : AF_INET;
	char standin[INET6_ADDRSTRLEN];
	struct in6_addr address;

	if (inet_pton(family, text, &address) != 1) {
		standin_name(key, out, text);
		return;
	}

	if (family == AF_INET)
		address.s6_addr32[0] = standin_ipv4(key, address.s6_addr32[0]);
	else
		replace_ipv6(key, &address);
	g_string_append(out,
			inet_ntop(family, &address, standin, sizeof(standin)));
}

void standin_uuid(const GHmac *key, GString *out, const char *text)
{
	size_t start = out->len;

	if (!*text)
		return;
	add_digits(key, out, text, strlen(text), 32);
	for (size_t dash = 8; dash <= 23; dash += 5)
		g_string_insert_c(out, (gssize)(start + dash), '-');
}

uint64_t standin_pointer(const GHmac *key, uint64_t number)
{
	uint64_t word = number & ~7ULL;

	if (!word)
		return number;
	return (digest_of(key, &word, sizeof(word)).number & POINTER_MASK) |
	       (number & 7);
}
