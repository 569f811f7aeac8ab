#include "particles/population.h"

#include "core/numeric.h"

#include <string.h>

/* A population is resampled once its effective size falls below this share. */
#define RESAMPLE_BELOW 0.7

/* The scouts are this share of the offspring, and follow the eighth root of the masses. */
#define SCOUT_SHARE 0.25

double population_normalize(population self)
{
    particle *members = self.members;
    size_t count = self.count;
    double top = -INFINITY;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        top = larger(top, members[i].mass);
    }
    for (size_t i = 0; i < count; i++) {
        sum += members[i].mass = exp(members[i].mass - top);
    }
    for (size_t i = 0; i < count; i++) {
        members[i].mass /= sum;
    }
    return top + log(sum);
}

/* Sets each member's chance of offspring, and returns the sum of their squares. */
static double set_chances(particle *members, size_t count, bool has_scouts)
{
    double tempered = 0;
    double squares = 0;
    for (size_t i = 0; has_scouts && i < count; i++) {
        tempered += members[i].chance = sqrt(sqrt(sqrt(members[i].mass)));
    }
    for (size_t i = 0; i < count; i++) {
        members[i].chance = has_scouts ? (1 - SCOUT_SHARE) * members[i].mass +
                                             SCOUT_SHARE * members[i].chance / tempered
                                       : members[i].mass;
        squares += square(members[i].chance);
    }
    return squares;
}

static void copy_member(population to, size_t place, population from, size_t index)
{
    to.members[place] = from.members[index];
    memmove(to.states + place * to.width, from.states + index * from.width,
            to.width * sizeof(double));
}

/* Systematic resampling, in place: further offspring take the places of those without any. Returns
 * the factor by which the total mass changed. */
static double resample(population self, gsl_rng *generator)
{
    particle *members = self.members;
    size_t count = self.count;
    double reach = gsl_rng_uniform(generator);
    double sum = 0;
    size_t born = 0;
    for (size_t i = 0; i < count; i++) {
        reach += members[i].chance * (double)count;
        size_t total = i + 1 < count && reach < (double)count ? (size_t)reach : count;
        members[i].offspring = total - born;
        members[i].mass = members[i].chance > 0 ? members[i].mass / members[i].chance : 1;
        sum += members[i].mass * (double)members[i].offspring;
        born = total;
    }
    for (size_t i = 0; i < count; i++) {
        members[i].mass /= sum;
    }
    for (size_t i = 0, hole = 0; i < count; i++) {
        for (; members[i].offspring > 1; members[i].offspring--) {
            while (members[hole].offspring > 0) {
                hole++;
            }
            copy_member(self, hole, self, i);
            members[hole].offspring = 1;
        }
    }
    return sum / (double)count;
}

double population_select(population self, bool has_scouts, gsl_rng *generator)
{
    double squares = set_chances(self.members, self.count, has_scouts);
    if (!(squares * RESAMPLE_BELOW * (double)self.count > 1)) {
        return 0;
    }
    double change = resample(self, generator);
    return has_scouts ? log(change) : 0;
}

void population_resize(population from, population to, gsl_rng *generator)
{
    if (to.count > from.count) {
        for (size_t i = to.count; i-- > 0;) {
            copy_member(to, i, from, i * from.count / to.count);
        }
    } else {
        set_chances(from.members, from.count, false);
        resample(from, generator);
        size_t offset = gsl_rng_uniform_int(generator, from.count);
        for (size_t i = 0; i < to.count; i++) {
            copy_member(to, i, from, (i * from.count + offset) / to.count);
        }
    }
    for (size_t i = 0; i < to.count; i++) {
        to.members[i].mass *= (double)from.count / (double)to.count;
    }
}

size_t population_quantile(population self, double u)
{
    size_t index = 0;
    while (index + 1 < self.count && (u -= self.members[index].mass) >= 0) {
        index++;
    }
    return index;
}
