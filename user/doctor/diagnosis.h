/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out, from the gathered facts alone, what is wrong and how to fix it. */
#ifndef DOCTOR_DIAGNOSIS_H
#define DOCTOR_DIAGNOSIS_H

#include "doctor/facts.h"

enum severity {
	SEVERITY_OK,
	SEVERITY_WARNING, /* it can record, but not everything or not for long */
	SEVERITY_PROBLEM, /* it cannot record */
};

struct verdict {
	const char *check;
	enum severity severity;
	const char *cause; /* a word for scripts; NULL if all is well */
	char *message;
	GPtrArray *commands; /* that mend it, in order */
};

/* An array of struct verdict, without the checks that do not apply. */
GArray *diagnose(const struct facts *facts);

#endif
