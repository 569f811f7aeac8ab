#include "models/curvatures/model.h"
#include "models/isotropic/model.h"
#include "models/momentum/model.h"
#include "models/spectrum/model.h"
#include "models/table/model.h"
#include "problem/problem.h"

/* The first that the options describe is taken. The last accepts any. */
static const model *const models[] = {
    &table_model,    &spectrum_model, &curvatures_model,
    &momentum_model, &decay_model,    &isotropic_model,
};

const model *problem_model(const alphacalc_problem *problem)
{
    const model *const *entry = models;
    while (!(*entry)->is_described(problem->options)) {
        entry++;
    }
    return *entry;
}
