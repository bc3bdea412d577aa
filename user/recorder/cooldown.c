// SPDX-License-Identifier: GPL-2.0-only

#include "recorder/cooldown.h"

static bool is_held(const struct flight_config *config,
		    const struct trigger *trigger, uint64_t time)
{
	return time <= trigger->time + config->length + config->after;
}

void cooldown_fire(struct cooldown *c, const struct flight_config *config,
		   const struct trigger *trigger)
{
	uint64_t end =
		c->covered ? c->covered + (config->cooldown ?: config->length) :
			     0;
	uint64_t due = MAX(trigger->time + config->after, end);

	/* It is in the last snapshot, or is to be in the next. */
	if (trigger->time <= c->covered)
		return;
	if (c->next.time) {
		c->followers++;
		return;
	}

	if (is_held(config, trigger, due)) {
		c->next = *trigger;
		c->due = due;
		return;
	}
	c->dropped++;
	if (trigger->is_fatal)
		c->fatal = *trigger;
}

const struct trigger *cooldown_take(struct cooldown *c,
				    const struct flight_config *config,
				    uint64_t now, bool is_last)
{
	/* A crash that ends the recording is worth a file, whatever came before. */
	if (is_last && !c->next.time && c->fatal.time > c->covered &&
	    is_held(config, &c->fatal, now)) {
		c->next = c->fatal;
		c->dropped--;
	}
	if (!c->next.time || c->is_taken || (now < c->due && !is_last))
		return NULL;
	c->is_taken = true;
	return &c->next;
}

void cooldown_begin(struct cooldown *c, uint64_t time)
{
	c->covered = MAX(time, c->next.time);
	c->next.time = 0;
	c->followers = 0;
	c->is_taken = false;
}

uint64_t cooldown_delay(const struct cooldown *c, uint64_t now)
{
	if (!c->next.time || c->is_taken)
		return 0;
	return c->due > now ? c->due - now : 1;
}
