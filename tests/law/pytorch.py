#!/usr/bin/python3
"""Compares a forecast on scikit-learn's diabetes table with its reference values, and with many
runs of PyTorch's own SGD and OneCycleLR. The runs are the rows of one parameter.

Usage: tests/law/pytorch.py PATH_OF_ALPHACALC
"""
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy
import sklearn.datasets
import torch

REFERENCE = Path(__file__).resolve().parent.parent / "reference"
RUNS, STEPS, SPIKE = 8000, 200, 1.1
BOTH = 2 ** 0.5  # the two samples are of one size, so PyTorch's is as uncertain as ours
FEATURES, TARGET = sklearn.datasets.load_diabetes(return_X_y=True, scaled=False)


def forecast(command, table, b, *more):
    return json.loads(subprocess.run(
        [command, "forecast", f"--data={table}", "--target=y", "--standardize", "--intercept",
         f"--b={b}", "--loss=mse", f"--steps-file={REFERENCE / 'one_cycle.csv'}",
         "--momentum-column=momentum", "--format=json", *more],
        check=True, stdout=subprocess.PIPE).stdout)


def meets_reference(command, table, row):
    answer = forecast(command, table, row["b"], f"--weight-decay={row['weight-decay']}",
                      *["--nesterov"] * bool(row["nesterov"]))
    answer["loss_at_100"] = answer["curve"][99]
    return all(abs(answer[key] / float(row[key]) - 1) < 1e-9
               for key in ("loss_at_100", "final_loss", "peak_loss", "peak_step"))


def real_losses(b, decay):
    torch.manual_seed(1)
    standard = (FEATURES - FEATURES.mean(0)) / FEATURES.std(0)
    rows = torch.tensor(numpy.column_stack([standard, numpy.ones(len(TARGET))]))
    target = torch.tensor(TARGET)
    weights = torch.zeros(RUNS, rows.shape[1], dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.SGD([weights], lr=1, momentum=0.9, weight_decay=decay)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, max_lr=0.11, total_steps=STEPS)
    losses = []
    for step in range(STEPS):
        batch = torch.randint(len(target), (RUNS, b))
        optimizer.zero_grad()
        predicted = torch.einsum("rbd,rd->rb", rows[batch], weights)
        (RUNS * torch.nn.MSELoss()(predicted, target[batch])).backward()
        optimizer.step()
        if step + 1 < STEPS:
            scheduler.step()
        losses.append(((weights.detach() @ rows.T - target) ** 2).mean(1).numpy())
    return numpy.array(losses)


def meets_pytorch(command, table):
    answer = forecast(command, table, 32, "--weight-decay=0.01", f"--spike={SPIKE}",
                      f"--samples={RUNS}")
    losses = real_losses(32, 0.01)
    deviations = abs(losses.mean(1) - answer["curve"]) / (losses.std(1) / RUNS ** 0.5)
    covered = [numpy.mean(abs(numpy.quantile(losses, share, axis=1) - answer[key])
                          <= BOTH * numpy.array(answer[key + "_error"]))
               for key, share in (("median", 0.5), ("band_low", 0.005), ("band_high", 0.995))]
    risk = numpy.mean(losses.max(0) > SPIKE * numpy.mean(TARGET ** 2))
    level = answer["levels"][0]
    print(f"mean: at most {deviations.max():.1f} standard errors off; quantiles covered at "
          f"{covered} of the steps; risk {risk:.4f}, and {level['risk']} ± {level['risk_error']}")
    return (deviations.max() < 4.5 and min(covered) > 0.9
            and abs(risk - level["risk"]) <= BOTH * level["risk_error"])


def main():
    with tempfile.TemporaryDirectory() as folder, open(REFERENCE / "forecast.csv") as reference:
        table = Path(folder) / "diabetes.csv"
        numpy.savetxt(table, numpy.column_stack([FEATURES, TARGET]), "%.17g", ",", comments="",
                      header=",".join([f"x{i}" for i in range(FEATURES.shape[1])] + ["y"]))
        agreed = [meets_reference(sys.argv[1], table, row)
                  for row in csv.DictReader(reference) if row["data"]]
        print(f"reference rows: {agreed}")
        sys.exit(not (meets_pytorch(sys.argv[1], table) and len(agreed) == 3 and all(agreed)))


if __name__ == "__main__":
    main()
