/* The answer of `tail`, between its parts. */
#ifndef ALPHACALC_COMMANDS_TAIL_H
#define ALPHACALC_COMMANDS_TAIL_H

#include "commands/outcome.h"
#include "model/law.h"

typedef struct {
    outcome index;
    bool has_law;
    bool is_round; /* the loss is a function of the distance */
    stationary_law law;
} tail_answer;

/* A level as a distance or as a loss. It is none if it is of the other kind and implies neither. */
quantity level_as(const question *q, const tail_answer *found, const law_level *level,
                  observable kind);

/* Adds probability, wait and, with --iterations, risk. */
void add_level_results(const question *q, record *row, audience readers, const law_level *level);

void explain_tail(const question *q, const tail_answer *found);
void draw_tail(const question *q, const stationary_law *law);

#endif
