"""Train the finder's network on made-up pages, and write resources/reading/finder.onnx.

    python -m scripts.finder.train DATA WORK

DATA holds pendigits/pendigits-train and omniglot/images_background.zip. WORK is a folder for
Debian's fonts, which are fetched, and for the checkpoint, from which a stopped run goes on.
It needs torch, onnx and onnxscript beside the workbench.
"""

import argparse
import pickle
import time
from pathlib import Path

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from scripts.finder.examples import Example, made_up
from scripts.finder.export import export
from scripts.finder.model import Network, losses
from scripts.finder.stock import Stock, gathered

SEED = 0
STEPS = 44_000
BATCH = 8
LEARNING_RATE = 3e-3
_STEPS_PER_CHECKPOINT = 500
_TARGET = Path(__file__).parents[2] / "resources" / "reading" / "finder.onnx"
_PICTURES_FOR_RANGES = 200


class Examples(Dataset):
    """Each is made from its number, so none is seen twice and a run can be repeated."""

    def __init__(self, stock: Stock) -> None:
        self.stock = stock

    def __getitem__(self, number: int) -> Example:
        return made_up(self.stock, np.random.default_rng([SEED, number]))


def stock_in(work: Path, data: Path) -> Stock:
    kept = work / "stock.pickle"
    if not kept.exists():
        stock = gathered(data, work / "fonts", np.random.default_rng(SEED))
        kept.write_bytes(pickle.dumps(stock))
    return pickle.loads(kept.read_bytes())


def train(stock: Stock, checkpoint: Path, steps: int) -> Network:
    torch.manual_seed(SEED)
    network = Network().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, steps, pct_start=0.04, anneal_strategy="linear"
    )
    parts = {"network": network, "optimiser": optimiser, "schedule": schedule}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint).items():
            parts[name].load_state_dict(state)
    numbers = range(schedule.last_epoch * BATCH, steps * BATCH)
    started = time.monotonic()
    recent = []
    for batch in DataLoader(Examples(stock), BATCH, sampler=numbers, num_workers=1):
        found = losses(network(batch.grey[:, None], in_bfloat16=True), batch)
        optimiser.zero_grad()
        sum(found.values()).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5)
        optimiser.step()
        schedule.step()
        recent.append([loss.item() for loss in found.values()])
        if schedule.last_epoch % _STEPS_PER_CHECKPOINT == 0:
            torch.save({name: part.state_dict() for name, part in parts.items()}, checkpoint)
            means = [f"{name} {mean:.3f}" for name, mean in zip(found, np.mean(recent, 0))]
            minutes = (time.monotonic() - started) / 60
            print(f"step {schedule.last_epoch}, {minutes:.1f} min:", *means, flush=True)
            recent.clear()
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)  # the other core makes up the pages
    stock = stock_in(options.work, options.data)
    network = train(stock, options.work / "checkpoint.pt", options.steps)
    generators = (np.random.default_rng([SEED + 1, k]) for k in range(_PICTURES_FOR_RANGES))
    export(network, (made_up(stock, rng).grey for rng in generators), _TARGET)


if __name__ == "__main__":
    main()
