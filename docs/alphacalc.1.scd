alphacalc(1)

# NAME

alphacalc - the tail index of SGD on least squares

# SYNOPSIS

*alphacalc* [_command_] _options_

# DESCRIPTION

Under SGD on least squares, the distance to the optimum settles into a law whose
tail P(|x| > u) falls like u^(-alpha), provided that rho, the mean log growth
per step, is negative. *alphacalc* computes alpha and rho, each with its error,
for constant, cyclic and random stepsizes. A smaller alpha is a heavier tail:
moments of order alpha and above are infinite. Momentum is not covered.

Results go to standard output; messages and progress go to standard error.

# COMMANDS

With no command, alpha is explained and set beside the other schedules on the
same stepsizes.

*solve*
	Alpha and rho alone.

*h* *--s* _list_
	The growth per step of the moment of order s, which is 1 at s = alpha.

*sweep* *--vary* _name_=_values_ | *--cases* _file_
	Alpha over a grid, or for each row of a file whose columns are named after
	options. _values_ is _from_:_to_:_count_, the same with *:log*, or a list.
	*--vary* can be repeated.

*tune* *--for* _name_ *--alpha* _a_
	The smallest *eta*, *range*, *p* or *b* that gives a chosen alpha.

*regimes*
	The stepsizes at which variance, mean and stationarity first end.

*check* [*--cases* _file_] [*--claim* _id_] [*--ignore-hypotheses*]
	The claims of arXiv 2302.05516, on a built-in grid, on one setting or on a
	file of them.

*bounds* *--s* _s_ [*--noise* _x_] [*--start* _x_] [*--iterations* _k_] [*--factor* _x_]
	The norm bound on alpha, moment bounds, and the steps that shrink the
	Wasserstein distance by a factor. By default the label noise is 1, the first
	distance 0, the iterations unlimited and the factor 10.

# OPTIONS

Commas separate a list. Files are CSV, and *-* is standard input.

## Features

*--d* _n_, *--b* _n_
	The dimension and the batch size.

*--sigma* _x_
	The standard deviation of a Gaussian feature; 1 by default.

*--spectrum* _list_, *--spectrum-file* _file_
	Covariance eigenvalues, in place of *--d* and *--sigma*.

*--data* _file_ [*--columns* _list_] [*--standardize*]
	Rows to draw with replacement, in place of *--d* and *--sigma*.

## Stepsizes

*--schedule* _name_
	*constant*, *cyclic*, *iid*, *uniform*, *markov* or *cosine*. The default is
	*constant*, or what your own stepsizes imply.

*--eta* _x_
	The mean stepsize; by default, 0.9 of the constant one with alpha = 2.

*--range* _R_, *--levels* _K_
	K stepsizes from eta - R to eta + R; by default R is eta/4 and K is 2.

*--p* _p_, *--transitions* _file_
	For *markov*: the chance to switch or move on, or a whole matrix.

*--steps* _list_ [*--weights* _list_ | *--durations* _list_]
	Your own stepsizes, with their weights in *iid* or the steps that each lasts
	in *cyclic*.

*--steps-file* _file_ [*--steps-column* _name_]
	One period of stepsizes, as a column or a training log.

## Accuracy

*--method* _name_
	*quad*, the default; *cubature*, a second opinion; or *mc*, Monte Carlo,
	which a spectrum or data needs. Its error is half a 99% interval.

*--tol* _x_
	The accuracy of alpha, relative to max(1, alpha). The three methods default
	to 1e-10, 1e-7 and 0.01.

*--digits* _n_
	Up to 100 correct digits, with the inputs read as exact decimals.

*--samples* _n_, *--seed* _n_, *--threads* _n_
	A fixed Monte Carlo effort in place of *--tol*, its seed, and the number of
	threads. One seed gives one result on any number of threads.

## Output

*--format* _name_
	*table*, the default; *csv*, *json*, *latex* or *markdown*.

*--plot* _file_
	For *sweep* and *h*: also draw the result as .svg, .png or .pdf, through
	*gnuplot*(1).

*--help*, *--version*
	Show the options and examples of a command, or the version.

# EXIT STATUS

*0*
	Answered. An unstable setting is an answer.

*1*
	*check* found a claim violated.

*2*
	Bad input.

*3*
	The accuracy was not reached.

*4*
	The output could not be written.

# EXAMPLES

```
alphacalc --schedule markov --p 0.3 --d 20 --b 4
alphacalc sweep --vary eta=0.1:0.3:21 --d 20 --b 4 --format csv
alphacalc tune --for eta --alpha 3 --d 20 --b 4
```
