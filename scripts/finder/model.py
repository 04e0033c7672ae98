"""The finder's network, a small U-Net, and what it is trained to minimise."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from scripts.finder.examples import Example
from scripts.finder.shapes import CLASSES

_OFFSET_UNIT = 8  # pixels
_USUAL_SIZE = 24
_RARE = -4.0  # the first logit of what is seldom there
_DIGITS = 10


class Answer(NamedTuple):
    """Logits, but for the offsets and the sizes."""

    ink: Tensor
    centres: Tensor
    offsets: Tensor
    rules: Tensor
    classes: Tensor
    log_sizes: Tensor
    small: Tensor


def _layer(
    inputs: int, outputs: int, side: int = 3, stride: int = 1, dilation: int = 1
) -> nn.Module:
    padding = dilation * (side - 1) // 2
    convolution = nn.Conv2d(inputs, outputs, side, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _doubled(planes: Tensor) -> Tensor:
    return functional.interpolate(planes, scale_factor=2.0)


def _contrasts(grey: Tensor) -> Tensor:
    """How much darker than the paper each pixel is: against the darkest nearby, and outright."""

    def spread_out(coarse: Tensor) -> Tensor:
        smooth = functional.avg_pool2d(coarse, 3, 1, 1, count_include_pad=False)
        return functional.interpolate(smooth, scale_factor=8.0, mode="bilinear")

    paper = spread_out(functional.max_pool2d(functional.avg_pool2d(grey, 8), 3, 1, 1))
    depth = (paper - grey) / (paper + 16)
    darkest = functional.max_pool2d(functional.max_pool2d(depth, 8), 5, 1, 2)
    relative = depth / (spread_out(darkest).clamp(min=0) + 0.03)
    return torch.cat([2 * relative.clamp(-1, 2), torch.tanh(4 * depth)], 1)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.down2 = _layer(2, 32, side=6, stride=2)
        self.down4 = nn.Sequential(_layer(32, 48, stride=2), _layer(48, 48))
        self.down8 = nn.Sequential(_layer(48, 96, stride=2), _layer(96, 96), _layer(96, 96))
        self.down16 = _layer(96, 128, stride=2)
        self.context = nn.Sequential(_layer(128, 128), _layer(128, 128, dilation=2))
        self.from16 = _layer(128, 96, side=1)
        self.up8 = _layer(96, 96)
        self.from8 = _layer(96, 64, side=1)
        self.beside4 = _layer(48, 64, side=1)
        self.up4 = _layer(64, 64)
        self.from4 = _layer(64, 32, side=1)
        self.up2 = _layer(32, 32)
        self.coarse_head = nn.Conv2d(64, len(CLASSES) + 2, 1)
        self.class_head = nn.Sequential(_layer(96, 128, side=1), nn.Conv2d(128, len(CLASSES), 1))
        self.fine_head = nn.Conv2d(32, 9, 3, padding=1)
        with torch.no_grad():
            self.fine_head.bias[:7] = _RARE

    def forward(self, grey: Tensor, in_bfloat16: bool = False) -> Answer:
        contrasts = _contrasts(grey).contiguous(memory_format=torch.channels_last)
        with torch.autocast("cpu", torch.bfloat16, enabled=in_bfloat16):
            at2 = self.down2(contrasts)
            at4 = self.down4(at2)
            at8 = self.down8(at4)
            at16 = self.down16(at8)
            at16 = at16 + self.context(at16)
            at8 = self.up8(at8 + _doubled(self.from16(at16)))
            at4 = self.up4(self.beside4(at4) + _doubled(self.from8(at8)))
            at2 = self.up2(at2 + _doubled(self.from4(at4)))
            fine = self.fine_head(at2).float()
            coarse = self.coarse_head(at4).float()
            classes = _doubled(self.class_head(at8).float())
        return Answer(
            ink=functional.pixel_shuffle(fine[:, :4], 2)[:, 0],
            centres=fine[:, 4],
            rules=fine[:, 5:7],
            offsets=fine[:, 7:] * _OFFSET_UNIT,
            classes=coarse[:, :-2] + classes,
            log_sizes=coarse[:, -2],
            small=coarse[:, -1],
        )


def _sorts(classes: Tensor) -> Tensor:
    """The logits with all digits as one."""
    return torch.cat([classes[:, :_DIGITS].logsumexp(1, keepdim=True), classes[:, _DIGITS:]], 1)


class Shipped(nn.Module):
    """Answers in chances and pixels, as `workbench.scan.network.Sight` holds them."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, grey: Tensor) -> tuple[Tensor, ...]:
        answer = self.network(grey[None, None].float())
        return (
            (255 * answer.ink[0].sigmoid()).to(torch.uint8),
            answer.centres[0].sigmoid(),
            answer.offsets[0],
            answer.rules[0].sigmoid(),
            _sorts(answer.classes)[0].softmax(0),
            _USUAL_SIZE * answer.log_sizes[0].exp(),
            answer.small[0].sigmoid(),
        )


def losses(answer: Answer, truth: Example) -> dict[str, Tensor]:
    """`truth` holds a batch, as tensors."""

    def surprise(logits: Tensor, wanted: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")

    def weighted(errors: Tensor, weights: Tensor) -> Tensor:
        return (errors * weights).sum() / (weights.sum() + 1)

    # Most of a page is plainly no centre, so each place counts by how wrong it still is.
    wrongness = (answer.centres.sigmoid() - truth.centres).abs().detach()
    centres = surprise(answer.centres, truth.centres) * truth.decided * (wrongness + 0.02)
    # A large glyph has more ink, and its offsets are longer.
    length = truth.offsets.abs().sum(1) + 6
    offsets = (answer.offsets - truth.offsets).abs().sum(1) / length
    classes = functional.cross_entropy(answer.classes, truth.taught, reduction="none")
    sort = (truth.taught - _DIGITS + 1).clamp(min=0)
    sorts = functional.cross_entropy(_sorts(answer.classes), sort, reduction="none")
    sizes = (answer.log_sizes - (truth.sizes / _USUAL_SIZE).log()).abs()
    return {
        "ink": 20 * surprise(answer.ink, truth.ink).mean(),
        "centres": 120 * centres.mean(),
        "offsets": 3 * weighted(offsets, truth.owned),
        "rules": 6 * surprise(answer.rules, truth.rules.clamp(max=1)).mean(),
        "classes": 0.6 * weighted(classes, truth.near),
        "sorts": 1.2 * weighted(sorts, truth.near),
        "sizes": weighted(sizes, truth.near),
        "small": 1.5 * surprise(answer.small, truth.small).mean(),
    }
