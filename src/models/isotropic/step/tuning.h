/* The tuned kernel's constants. Depths and margins are logs, in nats. Those called calibrated are
 * empirical: they trade nodes against the error, which the nested rules check in every pass, and
 * the random steps of the tests over the whole range. */
#ifndef ALPHACALC_MODELS_ISOTROPIC_STEP_TUNING_H
#define ALPHACALC_MODELS_ISOTROPIC_STEP_TUNING_H

/* The errors of the mesh and of the dropped nodes, in units of e^-depth of the terms' size; and how
 * many times a nested rule may miss the error of its design before that counts. Calibrated. */
#define ERROR_FACTOR 100.0
#define NESTED_SLACK 16.0

/* The depths at which that error is 2e-7, and a tenth of a rounding. */
#define LEAST_DEPTH 20.0
#define MOST_DEPTH 44.0

/* Nodes are dropped this much deeper than the mesh is made for, as their errors add up. */
#define EXTRA_CUT 1.5

/* How far a log mass by Laplace's method may be off. Calibrated. */
#define LAPLACE_SLACK 4.0

/* e^(sL) - 1 is summed up to this s times the typical |L|, and this log h. Past them, the
 * untilted law needs many nodes of its own, and h is far from 1. */
#define MINUS_ONE_TILT 8.0
#define MINUS_ONE_LOG_H 30.0

/* A line along Y reaches this much further left, over sqrt(k): for a small k the tail is long, and
 * |L| grows along it. Calibrated. */
#define LEFT_TAIL_MARGIN 7.0

/* Gauss's rule along Y, and the merging of columns, are taken to miss a row by up to this many
 * times their estimates. Against 40 digits, Gauss's missed by at most 1.4 times its own. */
#define BOUND_SLACK 4.0

/* Merging a row's first columns costs as much as summing this many. */
enum { COST_OF_MERGE = 6 };

/* A kink far out in the tail has a large |L|, and a weight that grows fast towards the bulk. Its
 * margin gains this share of its depth, up to the limit. Calibrated. */
#define FAR_KINK_SHARE 0.25
#define MOST_FAR_KINK_MARGIN 4.0

/* The degrees of freedom that the bend of a piece's coordinate adds. Above the kink, a weight that
 * is Gaussian in u falls double-exponentially, which adds 2 sqrt(b) up to this b. Calibrated. */
#define BEND_ORDER 4.0
#define MOST_BEND_BATCH 64.0

/* Splitting at the kink costs about as many nodes as a mesh that is this many times finer. */
#define COST_OF_SPLIT 2.2

/* The double-exponential maps set in at these shares of the distance over which the integrand
 * changes: towards X = 0, towards Y = 0, and towards the kink without and with a Y. Calibrated. */
#define MAP_ONSET_X 0.6
#define MAP_ONSET_Y 0.5
#define MAP_ONSET_KINK_ALONE 0.5
#define MAP_ONSET_KINK 0.4

/* Beside a singularity, the tail falls by the depth over at most this many scales. Calibrated. */
#define GENTLE_SCALES 9.0

/* |Gamma(n/2 + iw)| falls like e^(-w^2 / n) at first, and like e^(-pi w / 2) in the end. So it has
 * fallen by the depth at w^2 = depth (n + depth 4 / pi^2), and these add a tenth to each term. */
#define FOURIER_ORDER 1.1
#define FOURIER_DEPTH 0.45

/* A mesh may be this many times too coarse. If it is more, it is refined by MESH_MARGIN times
 * that, so that the second try succeeds, but at most MOST_REFINEMENT times at once. */
#define MESH_SLACK 1.02
#define MESH_MARGIN 1.05
#define MOST_REFINEMENT 4.0

/* Taylor's series in s serves up to this shift times the largest |L|, where its terms still fall
 * from the second on; and up to this share of s, for which the nodes were placed. */
#define TAYLOR_REACH 2.0
#define TAYLOR_SHARE 0.25

/* An error in log h reaches alpha multiplied by about sqrt(d): a spread over a drift. The first
 * pass allows for that up to this d, past which the root finder refines if it must. */
#define MOST_PLANNED_D 1e3

/* Only negligible nodes meet these exponents, which keep sums clear of overflow and subnormals. */
#define MOST_EXPONENT 500.0
#define LEAST_EXPONENT (-300.0)

/* Fewer stepsizes than this, at some microseconds each, are not worth waking a thread. */
enum { POINTS_PER_TASK = 16 };

#endif
