#include "scalar/batch_law.h"

#include "core/numeric.h"

#include <stdlib.h>

/* The log of a multinomial chance is a small difference of large terms, hence long double. */
typedef struct {
    long double sum, size, log_chance;
} partial_batch;

typedef struct {
    batch_law *law;
    const draw_kind *kinds;
    size_t count;
    double b;
    const long double *log_chances, *log_factorials;
} lister;

double batch_law_count(size_t kinds, double b)
{
    double count = 1;
    double fewer = smaller((double)kinds - 1, b);
    for (size_t i = 1; i <= (size_t)fewer && isfinite(count); i++) {
        count = count * (b + (double)kinds - (double)i) / (double)i;
    }
    return count;
}

/* Shares `left` draws among the kinds from `first` on. Each call takes at least one draw and one
 * kind, so a million batches keep the depth below 12. */
static void share(const lister *self, size_t first, size_t left, // NOLINT(misc-no-recursion)
                  partial_batch so_far)
{
    if (left == 0) {
        self->law->atoms[self->law->count++] =
            (atom){(double)(so_far.sum / self->b), (double)(so_far.size / self->b),
                   (double)so_far.log_chance};
        return;
    }
    for (size_t i = first; i < self->count; i++) {
        for (size_t times = i + 1 == self->count ? left : 1; times <= left; times++) {
            long double k = (long double)times;
            long double part = k * self->kinds[i].curvature;
            share(self, i + 1, left - times,
                  (partial_batch){so_far.sum + part, so_far.size + fabsl(part),
                                  so_far.log_chance + k * self->log_chances[i] -
                                      self->log_factorials[times]});
        }
    }
}

bool batch_law_list(batch_law *law, const draw_kind *kinds, size_t count, double b)
{
    *law = (batch_law){.atoms = law->atoms};
    if (count == 1) {
        law->atoms[law->count++] = (atom){kinds->curvature, fabs(kinds->curvature), 0};
        return true;
    }
    size_t draws = (size_t)b;
    long double *logs = calloc(count + draws + 1, sizeof *logs);
    if (!logs) {
        return false;
    }
    long double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += kinds[i].chance;
    }
    long double least = 0;
    for (size_t i = 0; i < count; i++) {
        logs[i] = logl(kinds[i].chance / total);
        least = fminl(least, logs[i]);
    }
    long double *log_factorials = logs + count;
    for (size_t k = 2; k <= draws; k++) {
        int sign = 0;
        log_factorials[k] = lgammal_r((long double)k + 1, &sign);
    }
    share(&(lister){law, kinds, count, b, logs, log_factorials}, 0, draws,
          (partial_batch){.log_chance = log_factorials[draws]});
    /* A rounded chance moves that of a batch by its count's distance from the expected one. */
    law->chance_rounding = (double)(8 * LDBL_EPSILON * (log_factorials[draws] - b * least)) +
                           DBL_EPSILON * (1 + sqrt(b));
    free(logs);
    return true;
}
