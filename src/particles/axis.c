#include "particles/axis.h"

#include "core/numeric.h"
#include "particles/line.h"

/* Squaring a map this often takes it through 1e13 periods. */
enum { SQUARINGS = 44 };

static const form_map identity = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 0};

form form_image(const form_map *map, form q)
{
    form image = form_plus((form){0}, q.xx, map->images[0]);
    return form_plus(form_plus(image, q.xv, map->images[1]), q.vv, map->images[2]);
}

static double largest_entry(const form_map *map)
{
    double largest = 0;
    for (int i = 0; i < 3; i++) {
        form q = map->images[i];
        largest = larger(largest, larger(fabs(q.xx), larger(fabs(q.xv), fabs(q.vv))));
    }
    return largest;
}

static void multiply(form_map *map, double factor)
{
    for (int i = 0; i < 3; i++) {
        map->images[i] = form_plus((form){0}, factor, map->images[i]);
    }
}

static void normalize(form_map *map)
{
    double largest = larger(largest_entry(map), DBL_MIN);
    multiply(map, 1 / largest);
    map->log_scale += log(largest);
}

static form_map squared(const form_map *map)
{
    form_map product = {.log_scale = 2 * map->log_scale};
    for (int i = 0; i < 3; i++) {
        product.images[i] = form_image(map, map->images[i]);
    }
    return product;
}

void own_noise(const recursion *sgd, const candidate *along, double s,
               double variances[MOST_CLASSES])
{
    double log_h[MOST_CLASSES];
    if (sgd->order == 1) {
        line_likely_log_h(sgd, along, s, log_h);
    }
    for (size_t c = 0; c < sgd->class_count; c++) {
        step_map step = step_with(sgd, sgd->classes[c].eta, 0);
        variances[c] = along->variance * larger(s - 1, 0.5) / sgd->run->b;
        if (sgd->order == 1 && fabs(step.kx) * along->largest > 1e-4) {
            double mean_step = square(1 + step.xx + step.kx * along->mean);
            variances[c] = larger(exp(2 * log_h[c] / s) - mean_step, 0) / square(step.kx);
        }
    }
}

form_map axis_map(const recursion *sgd, double mean, const double *variances)
{
    const schedule *plan = &sgd->run->plan;
    form_map map = sgd->period > 1 ? identity : (form_map){0};
    for (size_t c = 0; sgd->period == 1 && c < sgd->class_count; c++) {
        const step_class *group = &sgd->classes[c];
        step_map step = step_with(sgd, group->eta, group->beta);
        double variance = variances ? variances[c] : 0;
        for (int i = 0; i < 3; i++) {
            map.images[i] = form_plus(map.images[i], group->share,
                                      expected_before(identity.images[i], &step, mean, variance));
        }
    }
    for (size_t state = plan->states; sgd->period > 1 && state-- > 0;) {
        step_map step = step_of_state(sgd, state);
        double variance = variances ? variances[class_of_state(sgd, state)] : 0;
        for (size_t left = (size_t)schedule_weight(plan, state); left > 0; left--) {
            for (int i = 0; i < 3; i++) {
                map.images[i] = expected_before(map.images[i], &step, mean, variance);
            }
            double largest = largest_entry(&map);
            if (largest > 1e20 || largest < 1e-20) {
                normalize(&map);
            }
        }
    }
    normalize(&map);
    return map;
}

/* Gelfand's formula. */
double form_map_growth(const form_map *map)
{
    form_map power = *map;
    double growth = map->log_scale;
    for (int k = 1; k <= SQUARINGS; k++) {
        power.log_scale = 0;
        power = squared(&power);
        normalize(&power);
        growth += ldexp(power.log_scale, -k);
    }
    return growth;
}

/* (1 + T)(1 + T^2)(1 + T^4)... */
form_map form_map_series(const form_map *map)
{
    form_map power = *map;
    multiply(&power, exp(smaller(map->log_scale, 200)));
    form_map sum = identity;
    for (int k = 0; k < SQUARINGS && largest_entry(&power) > 1e-20; k++) {
        for (int i = 0; i < 3; i++) {
            sum.images[i] = form_plus(sum.images[i], 1, form_image(&power, sum.images[i]));
        }
        power = squared(&power);
    }
    return sum;
}
