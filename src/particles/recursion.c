#include "particles/recursion.h"

#include "core/numeric.h"

/* So many classes have equal widths. Each later one takes half of what is left, since a high moment
 * rests on the very largest stepsizes. */
enum { EVEN_CLASSES = 19 };

/* As a share of the way from the lowest stepsize to the highest. */
static double edge_share(size_t index)
{
    if (index <= EVEN_CLASSES) {
        return (double)index / (EVEN_CLASSES + 1);
    }
    return index == MOST_CLASSES ? 1 : 1 - ldexp(1, EVEN_CLASSES - (int)index) / (EVEN_CLASSES + 1);
}

double class_edge(const recursion *sgd, size_t index)
{
    const schedule *plan = &sgd->run->plan;
    return plan->lowest + (plan->highest - plan->lowest) * edge_share(index);
}

size_t class_of_state(const recursion *sgd, size_t state)
{
    const schedule *plan = &sgd->run->plan;
    if (plan->states <= MOST_CLASSES) {
        return state;
    }
    size_t index = 0;
    for (size_t stride = MOST_CLASSES / 2; stride > 0; stride /= 2) {
        index += class_edge(sgd, index + stride) <= schedule_step(plan, state) ? stride : 0;
    }
    return index;
}

size_t kind_of_class(const recursion *sgd, size_t group)
{
    const schedule *plan = &sgd->run->plan;
    bool is_by_size = plan->law == LAW_UNIFORM || plan->states > MOST_CLASSES;
    return !is_by_size ? group : group < EVEN_CLASSES ? group / 3 : EVEN_CLASSES / 3 + 1;
}

static void group_steps(recursion *sgd)
{
    const schedule *plan = &sgd->run->plan;
    if (plan->law == LAW_UNIFORM) {
        sgd->class_count = MOST_CLASSES;
        for (size_t c = 0; c < MOST_CLASSES; c++) {
            sgd->classes[c] =
                (step_class){edge_share(c + 1) - edge_share(c),
                             (class_edge(sgd, c) + class_edge(sgd, c + 1)) / 2, sgd->run->sgd.beta};
        }
        return;
    }
    sgd->class_count = plan->states < MOST_CLASSES ? plan->states : MOST_CLASSES;
    for (size_t j = 0; j < plan->states; j++) {
        step_class *group = &sgd->classes[class_of_state(sgd, j)];
        double share = schedule_weight(plan, j) / plan->total_weight;
        if (schedule_uses(plan, j)) {
            share = larger(share, DBL_MIN);
            group->share += share;
            double part = share / group->share;
            group->eta += part * (schedule_step(plan, j) - group->eta);
            group->beta += part * (optimizer_beta(&sgd->run->sgd, plan, j) - group->beta);
        }
    }
}

recursion recursion_of(const setting *run, row_law *rows)
{
    const schedule *plan = &run->plan;
    bool varies = plan->lowest < plan->highest || run->sgd.momenta;
    recursion sgd = {
        .run = run,
        .rows = rows,
        .order = optimizer_has_momentum(&run->sgd) ? 2 : 1,
        .period = plan->law == LAW_CYCLE && varies ? (size_t)plan->total_weight : 1,
        .unit = rows->unit * run->sgd.loss_scale,
    };
    sgd.decay = run->sgd.decay / sgd.unit;
    group_steps(&sgd);
    return sgd;
}
