/* From a request and the changes of one row to a valid problem. */
#ifndef ALPHACALC_API_POSE_H
#define ALPHACALC_API_POSE_H

#include "commands/command.h"

/* Gives the question a problem of its own, which the caller frees, and sets `computes` if it is
 * valid. `fault` is why the row can't be used, or NULL. With no memory, the problem is NULL. */
void question_pose(question *q, const char *fault);

#endif
