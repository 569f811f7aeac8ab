#!/usr/bin/python3
"""Compares log lambda(s) with what PyTorch's own optimizer and scheduler do.

A step is linear in the weights and the momentum's buffer. So torch.optim.SGD is run from each unit
vector, on each node of a Gauss rule for the sample, which gives the moments of order s exactly.

Usage: tests/momentum/pytorch.py PATH_OF_ALPHACALC
"""
import json
import subprocess
import sys
import tempfile
from functools import reduce
from itertools import product
from pathlib import Path

import numpy
import torch

D, S, PERIOD = 2, 4, 7


def step_matrix(settings, sample, loss_scale):
    columns = []
    for start in torch.eye(2 * D, dtype=torch.float64):
        weights = start[:D].clone().requires_grad_()
        optimizer = torch.optim.SGD([weights], **settings)
        optimizer.state[weights]["momentum_buffer"] = start[D:].clone()
        prediction = torch.tensor(sample) @ weights
        (loss_scale * torch.nn.MSELoss()(prediction, torch.zeros_like(prediction))).backward()
        optimizer.step()
        columns.append(torch.cat([weights.detach(), optimizer.state[weights]["momentum_buffer"]]))
    return torch.stack(columns, 1).numpy()


def moment_matrix(settings, loss_scale):
    nodes, weights = numpy.polynomial.hermite_e.hermegauss(S + 1)
    weights /= weights.sum()
    return sum(weights[list(at)].prod()
               * reduce(numpy.kron, [step_matrix(settings, nodes[list(at)], loss_scale)] * S)
               for at in product(range(S + 1), repeat=D))


def compare(command, log, nesterov, decay, loss):
    optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1, momentum=0.9)
    scheduler = torch.optim.lr_scheduler.OneCycleLR(optimizer, max_lr=0.03, total_steps=PERIOD)
    cycle = numpy.eye((2 * D) ** S)
    lines = ["lr,momentum"]
    for step in range(PERIOD):
        lr, momentum = (optimizer.param_groups[0][key] for key in ("lr", "momentum"))
        lines.append(f"{lr},{momentum}")
        settings = dict(lr=lr, momentum=momentum, nesterov=nesterov, weight_decay=decay)
        cycle = moment_matrix(settings, 1 if loss == "mse" else 0.5) @ cycle
        optimizer.step()
        if step + 1 < PERIOD:
            scheduler.step()
    log.write_text("\n".join(lines) + "\n")
    truth = numpy.log(abs(numpy.linalg.eigvals(cycle)).max()) / PERIOD
    answer = json.loads(subprocess.run(
        [command, "h", f"--s={S}", f"--d={D}", "--b=1", f"--steps-file={log}", f"--loss={loss}",
         "--momentum-column=momentum", f"--weight-decay={decay}", "--format=json",
         *["--nesterov"] * nesterov], check=True, stdout=subprocess.PIPE).stdout)["values"][0]
    print(f"nesterov {nesterov}, decay {decay}, {loss}: PyTorch {truth:.10f}, alphacalc "
          f"{answer['log_rate']:.10f} ± {answer['error']:.1e}")
    return abs(answer["log_rate"] - truth) <= answer["error"] < 1e-4


def main():
    with tempfile.TemporaryDirectory() as folder:
        agreed = [compare(sys.argv[1], Path(folder) / "steps.csv", *case)
                  for case in [(False, 0, "mse"), (False, 0.3, "half_mse"), (True, 0.3, "mse")]]
    sys.exit(not all(agreed))


if __name__ == "__main__":
    main()
