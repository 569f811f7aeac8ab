#include "schedule/schedule.h"

#include <stdlib.h>

void schedule_free(schedule *plan)
{
    chain_free(&plan->moves);
    free(plan->storage);
    plan->storage = NULL;
}
