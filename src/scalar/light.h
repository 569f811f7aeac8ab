/* Whether bounded curvatures provably give no power tail. */
#ifndef ALPHACALC_SCALAR_LIGHT_H
#define ALPHACALC_SCALAR_LIGHT_H

#include "model/setting.h"

/* Whether no run of batches with curvatures in that interval can stretch x without bound. False if
 * that is not known, as with momentum. */
bool curvatures_are_light(const setting *run, interval curvatures);

#endif
