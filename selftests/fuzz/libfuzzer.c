// SPDX-License-Identifier: GPL-2.0-only
/* libFuzzer's entry points, for the target that $FUZZ_TARGET names. */

#include "fuzz.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room,
			       unsigned int seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size,
				 const uint8_t *other, size_t other_size,
				 uint8_t *out, size_t room, unsigned int seed);

static const struct target *target;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	for (const struct target *const *each = targets; *each; each++)
		if (!g_strcmp0((*each)->name, getenv("FUZZ_TARGET")))
			target = *each;
	require(target);
	target_seed(target);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	target_run(target, data, size);
	return 0;
}

/* Now and then even a message is only bytes, so that its lengths are wrong. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room,
			       unsigned int seed)
{
	return target->is_protobuf && seed % 16 ?
		       mutate_message(data, size, room, (struct proto){},
				      seed) :
		       LLVMFuzzerMutate(data, size, room);
}

/* Bytes are crossed by LLVMFuzzerMutate(). */
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size,
				 const uint8_t *other, size_t other_size,
				 uint8_t *out, size_t room, unsigned int seed)
{
	if (!target->is_protobuf || !size || size > room)
		return 0;
	memcpy(out, data, size);
	return mutate_message(out, size, room,
			      (struct proto){ other, other + other_size },
			      seed);
}
