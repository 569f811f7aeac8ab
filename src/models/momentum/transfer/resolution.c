#include "models/momentum/transfer/resolution.h"

#include "core/numeric.h"

/* Limits of one pass over all states: its floating-point operations, under a second, times the
 * root of the number of moves; the cells of a matrix; and the nodes of the noise. */
#define MOST_OPERATIONS 1e10
#define MOST_CELLS 4e7
#define MOST_NOISE_NODES 4e6

/* A node of the noise costs this many operations besides those of the polynomial. */
#define NODE_OPERATIONS 200.0

/* A second hump, where one step's noise is as large as the state, ends the moments of plain SGD by
 * s = 1.8 / t. With momentum several steps can share such a kick. From this s t on, the nodes
 * reach that far whether or not a coarser rule has seen anything there. */
#define FAR_HUMP 0.5

/* u then has bends of width 1 / s. Past this s, no mesh within the limits follows them. */
#define HIGHEST_FAR_ORDER 130.0

/* Such an s is still within reach up to this s t, short of where a kick's gain outruns the tail of
 * chi^2. The nodes then cover that tail as the gain stretches it, by 1 / (1 - s t). */
#define LAST_NEAR_HUMP 0.85

/* After such kicks the velocity is as large as x, and the norm must not be blind to it. */
#define FAR_ROUNDNESS 0.3

/* Such kicks are rare, so frames for the geometric mean of s and this need the fewest nodes. */
#define FAR_FRAME 8.0

/* The first mesh, and about the least on which a far hump gives a sure sign. */
enum { FIRST_TILTS = 6, FIRST_COSINES = 4, FAR_TILTS = 20, FAR_COSINES = 14 };

/* Frames serve for any s within this factor of their own. */
#define FRAME_SPAN 1.6

/* A kink of order s + d below this is left to focused rules, once Gauss's have this many nodes. */
#define SHARP_KINK 9.0
enum { MOST_BLUNT_ORDER = 20, FIRST_FOCUSED_ORDER = 11, MOST_FOCUSED_ORDER = 60 };

/* Dropping the noise's lightest nodes costs about e^-depth times DROPPED_GAIN times the spread of
 * a step's gain. That is kept below DROPPED_SHARE of the goal. */
#define DROPPED_GAIN 300.0
#define DROPPED_SHARE 0.1
#define FIRST_DEPTH 18.0
#define MOST_DEPTH 42.0

/* At the limit of work, the least raise is tried only for an error that need fall by less than
 * this. */
#define WITHIN_A_STEP 60.0

/* A leak below this share of the mesh's errors is put down to them, unless they are so large that
 * alpha is in doubt by 1. */
#define MESH_LEAK 0.3

/* Extrapolation magnifies rounding by up to 1e9. At a small d the noise can cancel a state, which
 * then lands far from the patch, so less is allowed. */
#define MOST_EXTRAPOLATION 21.0
#define LEAST_EXTRAPOLATION 3.0
#define EXTRAPOLATION_PER_D 0.75

static const size_t most_orders[AXES] = {256, 64, 360, 360, 360, 96, (size_t)1 << 44U};

/* An order must grow by about this much to divide its error by e. */
static const double orders_per_e[AXES] = {0.6, 0.6, 1.0, 0.6, 0.6, 0.4};

resolution resolution_first(const setting *run)
{
    double few = smaller(run->b, run->d);
    return (resolution){
        .orders = {FIRST_TILTS, run->d == 1 ? 2 : FIRST_COSINES, 6, 4, 4, 3,
                   (size_t)(1.5 + 8 / sqrt(few))},
        .depth = FIRST_DEPTH,
        .extrapolation =
            smaller(LEAST_EXTRAPOLATION + EXTRAPOLATION_PER_D * run->d, MOST_EXTRAPOLATION),
        .s = 2,
    };
}

bool resolution_uses(const transfer *self, axis which)
{
    switch (which) {
    case AXIS_COSINE:
    case AXIS_N:
        return self->run->d > 1;
    case AXIS_Y:
        return self->run->d > 2;
    case AXIS_STEPSIZE:
        return self->graph.is_rule;
    default:
        return true;
    }
}

size_t finer_order(size_t order)
{
    return order + (order < 6 ? 2 : order / 3);
}

/* The doubles that Newton's method needs for its matrix. */
static double newton_cells(const transfer *self, double nodes)
{
    const chain *states = &self->run->plan.moves;
    double blocks = self->graph.is_chain ? (double)(states->states * (states->bandwidth + 1)) : 1;
    return 3 * blocks * square(nodes);
}

static double noise_nodes_of(const transfer *self, const resolution *size)
{
    double count = 1;
    for (axis i = AXIS_X; i <= AXIS_Y; i++) {
        double sides = size->focused ? 1.5 : 1;
        count *= resolution_uses(self, i) ? sides * (double)size->orders[i] : 1;
    }
    return count;
}

static bool is_affordable(const transfer *self, const resolution *size, double effort)
{
    bool within = true;
    for (axis i = 0; i < AXES; i++) {
        within &=
            size->orders[i] <=
            (size->focused && i >= AXIS_X && i <= AXIS_Y ? MOST_FOCUSED_ORDER : most_orders[i]);
    }
    const move_graph *graph = &self->graph;
    double moves =
        (double)(graph->is_rule ? size->orders[AXIS_STEPSIZE] : graph->first[graph->phases]);
    double nodes = (double)(size->orders[AXIS_TILT] * size->orders[AXIS_COSINE]);
    double noise = noise_nodes_of(self, size);
    double cells = newton_cells(self, nodes) + nodes * moves;
    double width = (double)(graph->is_chain ? self->run->plan.moves.bandwidth + 1 : 1) * nodes;
    /* About half of the noise's nodes are dropped. */
    double operations = moves * nodes * noise / 2 * (4 * nodes + NODE_OPERATIONS) +
                        newton_cells(self, nodes) * width / 3;
    return within && noise <= MOST_NOISE_NODES && cells <= MOST_CELLS &&
           operations <= effort * MOST_OPERATIONS * sqrt(moves);
}

static void raise_to(resolution *size, axis which, double order)
{
    order = smaller(order, 1e15);
    size->orders[which] = (size_t)larger((double)size->orders[which], ceil(order));
}

/* The order at which Gauss's rule for chi^2(n) has a node near n + `excess`: the last one is near
 * 2 (sqrt(order) + sqrt(order + n / 2))^2. */
static double order_reaching(double n, double excess)
{
    return square(excess) / (8 * (n + excess));
}

/* The moment shifts each variable by some standard deviations. Short of that, one Gauss rule sees
 * as little as the next. The last node of order n is about 2 sqrt(n) of them out. */
static void reach_near_hump(resolution *size, const transfer *self, double s)
{
    const setting *run = self->run;
    double kick = self->summary.kick;
    double pull = s * kick * sqrt(run->b);
    double shifts[NOISE_AXES] = {pull * M_SQRT2, pull * sqrt(transfer_u(self, 0).reach),
                                 pull * kick * sqrt(run->b * run->d / 2)};
    for (axis i = AXIS_X; i <= AXIS_Y; i++) {
        raise_to(size, i, resolution_uses(self, i) ? square(shifts[i - AXIS_X]) / 4 + 2 : 0);
    }
}

bool resolution_suit(resolution *size, const transfer *self, double s)
{
    const setting *run = self->run;
    double pull = s * self->summary.kick;
    bool far = s > 2 && s <= HIGHEST_FAR_ORDER && pull > FAR_HUMP;
    double order = far ? smaller(s, sqrt(FAR_FRAME * s)) : larger(s, 2);
    double roundness = far ? FAR_ROUNDNESS : 0;
    if (larger(order / size->s, size->s / order) > FRAME_SPAN || roundness != size->roundness) {
        size->s = order;
        size->roundness = roundness;
    }
    if (size->focused && s + run->d > 2 * SHARP_KINK) {
        size->focused = false;
    }
    if (s > HIGHEST_FAR_ORDER && pull > LAST_NEAR_HUMP) {
        return false;
    }
    if (s > HIGHEST_FAR_ORDER && pull > FAR_HUMP) {
        raise_to(size, AXIS_X,
                 order_reaching(run->b, (run->b + size->depth) * pull / (1 - pull)) + 4);
    }
    if (!size->focused) {
        reach_near_hump(size, self, s);
    }
    if (far && !size->focused) {
        raise_to(size, AXIS_X, order_reaching(run->b, 2 * s) + 4);
        raise_to(size, AXIS_N, run->d > 1 ? square(s) / (12 * (s + run->d)) + 3 : 0);
        raise_to(size, AXIS_Y, run->d > 2 ? order_reaching(run->d, s) / 4 + 2 : 0);
    }
    resolution least = *size;
    least.orders[AXIS_TILT] = far ? FAR_TILTS : FIRST_TILTS;
    least.orders[AXIS_COSINE] = run->d == 1 ? 2 : far ? FAR_COSINES : FIRST_COSINES;
    if (!is_affordable(self, size, 1)) {
        *size = least;
    }
    return is_affordable(self, &least, 1);
}

static void raise_axis(resolution *size, const transfer *self, double s, axis which, double factor)
{
    double order = (double)size->orders[which];
    if (which == AXIS_REACH) {
        raise_to(size, which, order * (order < 4 ? 1.5 : factor > 1e3 ? 4 : 2));
        return;
    }
    double steps = larger(orders_per_e[which], order / 10) * log(factor);
    raise_to(size, which, order + clamp(steps, larger(1, order / 8), larger(order, 4) * 0.7));
    size->orders[AXIS_COSINE] += size->orders[AXIS_COSINE] % 2;
    if (which < AXIS_X || which > AXIS_Y) {
        return;
    }
    if (!size->focused && size->orders[which] > MOST_BLUNT_ORDER && s + self->run->d < SHARP_KINK) {
        size->focused = true;
        size->orders[AXIS_X] = size->orders[AXIS_N] = size->orders[AXIS_Y] = FIRST_FOCUSED_ORDER;
    }
}

bool resolution_raise(resolution *size, const transfer *self, double s, const eigenvalue *found,
                      double goal, double effort)
{
    if (isinf(found->unsolved) && size->extrapolation > 2 * LEAST_EXTRAPOLATION &&
        transfer_has_patch(self)) {
        size->extrapolation /= 2;
        size->orders[AXIS_REACH]++;
        return true;
    }
    double spread = DROPPED_GAIN * sqrt(clamp(found->slope, 0, 1));
    double dropped = spread * exp(-size->depth);
    bool raised = dropped > DROPPED_SHARE * goal && size->depth < MOST_DEPTH;
    if (raised) {
        size->depth = smaller(log(spread / (DROPPED_SHARE * goal)) + 1, MOST_DEPTH);
    }
    double left[AXES];
    double worst = 0;
    double total = 0;
    for (axis i = 0; i < AXES; i++) {
        bool is_noise = i >= AXIS_X && i <= AXIS_Y;
        total += left[i] = larger(found->errors[i] - (raised && is_noise ? dropped : 0), 0);
        worst = larger(worst, left[i]);
    }
    /* While the mesh is too coarse, its weights oscillate and seem to leak. */
    double of_mesh = left[AXIS_TILT] + left[AXIS_COSINE];
    if (left[AXIS_REACH] < MESH_LEAK * of_mesh && of_mesh < found->slope) {
        total -= left[AXIS_REACH];
        left[AXIS_REACH] = 0;
    }
    /* The worst axis comes first. */
    while (total > goal / 2) {
        axis which = 0;
        for (axis i = 0; i < AXES; i++) {
            which = left[i] > left[which] ? i : which;
        }
        double error = left[which];
        if (!(error > worst * 1e-3) || (!raised && error < worst / 2)) {
            break;
        }
        double factor = larger(error / goal * 6, 2);
        resolution trial = *size;
        raise_axis(&trial, self, s, which, factor);
        if (!is_affordable(self, &trial, effort) && factor < WITHIN_A_STEP) {
            trial = *size;
            raise_axis(&trial, self, s, which, 1);
        }
        if (is_affordable(self, &trial, effort)) {

            raised = true;
            if (trial.focused != size->focused) {
                left[AXIS_X] = left[AXIS_N] = left[AXIS_Y] = 0;
            }
            *size = trial;
        }
        total -= error;
        left[which] = 0;
    }

    return raised;
}
