// SPDX-License-Identifier: GPL-2.0-only

#include "sources/events/block.h"
#include "sources/events/encode.h"
#include "sources/events/raw.h"

#define SECTOR_SIZE 512

/* An insertion's message is an issue's, and a completion's begins like it. */
#define QUEUED(field) BlockRqIssueFtraceEvent_##field##_tag
#define COMPLETED(field) BlockRqCompleteFtraceEvent_##field##_tag

/* It copies the whole array, which takes no call. */
G_ALWAYS_INLINE static inline uint8_t *put_array(uint8_t *pos, uint32_t field,
						 const char *text, size_t size,
						 size_t length)
{
	pos = put_head(pos, field, length);
	memcpy(pos, text, size);
	return pos + length;
}

static uint8_t *put_comm(uint8_t *pos, struct tasks *tasks,
			 const struct merged_record *record)
{
	char idle[RINGSIDE_COMM_SIZE] = "";
	const char *comm = idle;
	uint64_t until;

	if (record->tid)
		comm = tasks_name_at(tasks, record->tid, record->time, &until);
	else
		g_snprintf(idle, sizeof(idle), "swapper/%u", record->cpu);
	return put_array(pos, QUEUED(comm), comm, sizeof(idle), strlen(comm));
}

static uint8_t *put_rwbs(uint8_t *pos,
			 const struct ringside_block_request *request)
{
	size_t length = 0;

	/* A few letters, which strnlen() would take longer to set out for. */
	while (length < sizeof(request->rwbs) && request->rwbs[length])
		length++;
	return put_array(pos, QUEUED(rwbs), request->rwbs,
			 sizeof(request->rwbs), length);
}

void block_write(struct smb_writer *writer, struct tasks *tasks,
		 const struct merged_record *record)
{
	static const uint32_t fields[] = {
		[RINGSIDE_REC_BLOCK_INSERT] = FtraceEvent_block_rq_insert_tag,
		[RINGSIDE_REC_BLOCK_ISSUE] = FtraceEvent_block_rq_issue_tag,
		[RINGSIDE_REC_BLOCK_COMPLETE] =
			FtraceEvent_block_rq_complete_tag,
	};
	const struct ringside_block_request *request = record->data;
	struct open_event open = event_begin(writer, record->time, record->tid,
					     fields[record->type]);
	uint8_t *pos = open.body;

	pos = put_field(pos, QUEUED(dev), user_device(request->dev));
	pos = put_wide_field(pos, QUEUED(sector), request->sector);
	pos = put_field(pos, QUEUED(nr_sector),
			request->passthrough ? 0 :
					       request->bytes / SECTOR_SIZE);
	pos = put_rwbs(pos, request);

	if (record->type == RINGSIDE_REC_BLOCK_COMPLETE) {
		pos = put_field(pos, COMPLETED(errors), request->error);
		pos = put_field(pos, COMPLETED(error), request->error);
		pos = put_bytes(pos, COMPLETED(cmd), "", 0);
	} else {
		pos = put_field(pos, QUEUED(bytes), request->bytes);
		pos = put_comm(pos, tasks, record);
		pos = put_bytes(pos, QUEUED(cmd), "", 0);
	}
	event_end(writer, open, pos);
}
