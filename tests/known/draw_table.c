/* Small general tables, at an even order. */
#include "known/draw.h"

#include <string.h>

typedef enum { GAUSSIAN, HEAVY, OUTLIERS, DUPLICATES, RARE, POSITIVE, KINDS } table_kind;

/* Rows times the entries of the step's matrix: what the exact moments cost. */
enum { MOST_PRODUCTS = 1000000, MOST_ROWS = 2000 };

static void draw_cells(gsl_rng *random, known_problem *known, table_kind kind)
{
    size_t d = known->d;
    double freedom = spread(random, 1.5, 6);
    size_t distinct = kind == DUPLICATES ? d + between(random, 1, 2) : known->rows;
    for (size_t i = 0; i < known->rows * d; i++) {
        known->cells[i] =
            kind == HEAVY ? gsl_ran_tdist(random, freedom) : gsl_ran_gaussian(random, 1);
        known->cells[i] = kind == POSITIVE ? exp(known->cells[i] / freedom) : known->cells[i];
    }
    for (size_t row = distinct; row < known->rows; row++) {
        const double *original = known->cells + (spread_whole(random, 1, distinct) - 1) * d;
        memcpy(known->cells + row * d, original, d * sizeof(double));
    }
    size_t few = between(random, 1, 3);
    double factor = spread(random, 3, 30);
    for (size_t i = 0; i < known->rows * d; i++) {
        if (kind == OUTLIERS && i / d < few) {
            known->cells[i] *= factor;
        } else if (kind == RARE && i % d == d - 1) {
            /* A column that is zero in all but a few rows. */
            known->cells[i] *= i / d < few ? factor : 0;
        }
    }
}

/* Correlates the columns, or puts them in different units. */
static void mix_columns(gsl_rng *random, known_problem *known)
{
    double correlation = coin(random, 0.5) ? 1 - spread(random, 0.01, 1) : 0;
    double range = coin(random, 0.5) ? spread(random, 1, 1e3) : 1;
    double unit = spread(random, 0.1, 10);
    for (size_t column = known->d; column-- > 0;) {
        double scale = unit / spread(random, 1, range);
        for (double *row = known->cells; row < known->cells + known->rows * known->d;
             row += known->d) {
            row[column] = scale * ((1 - correlation) * row[column] + correlation * row[0]);
        }
    }
}

bool draw_table(gsl_rng *random, known_problem *known)
{
    static const char *const names[KINDS] = {"table",      "heavy",     "outliers",
                                             "duplicates", "rare_rows", "positive"};
    table_kind kind = (table_kind)between(random, 0, KINDS - 1);
    known->family = names[kind];
    known->d = between(random, 1, most_dimensions(known));
    known->schedule = draw_schedule(random, 1);
    size_t s = draw_even_order(random, known);
    size_t size = monomial_count(known->d, s);
    size_t most = MOST_PRODUCTS / (size * size);
    known->rows = spread_whole(random, known->d + 4, most < MOST_ROWS ? most : MOST_ROWS);
    known->cells = zeroed(known->rows * known->d, sizeof(double));
    draw_cells(random, known, kind);
    mix_columns(random, known);
    double trace = 0;
    for (size_t i = 0; i < known->rows * known->d; i++) {
        trace += known->cells[i] * known->cells[i] / (double)known->rows;
    }
    known->schedule = schedule_scaled(&known->schedule, 1 / trace);
    draw_optimizer(random, known);
    return scale_to_even_order(known, s);
}

/* At a high order, the moment of a few rows in a plane rests on particular runs of them. Past
 * 18, the exact moments lose their digits to cancellation. */
bool draw_few_rows(gsl_rng *random, known_problem *known)
{
    known->family = "few_rows";
    known->d = 2;
    known->b = between(random, 1, 3);
    known->rows = between(random, 2, 6);
    known->cells = zeroed(known->rows * known->d, sizeof(double));
    draw_cells(random, known, GAUSSIAN);
    known->schedule = draw_schedule(random, 0.2);
    return known->schedule.law != KNOWN_LONG_CYCLE &&
           scale_to_even_order(known, 2 * between(random, 7, 9));
}
