"""Trains a small network to retouch photographs, through a bilateral grid.

The network sees a thumbnail, and gives a coarse grid of colour matrices. slicing.cpp applies that to every pixel.
It learns from small crops, and is then shown the whole photograph. Usage: learn_retouching.py [<picture to write>]
"""

import sys
from pathlib import Path

import numpy
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

import pleat

HERE = Path(__file__).parent
THUMBNAIL, CELLS, LEVELS = 32, 8, 8
CROP, STEPS = 192, 400

slicing = pleat.load(HERE / "slicing.cpp")


def retouched(photo: Tensor) -> Tensor:
    """The look to be learnt: dark regions are lifted, shadows are made cool and highlights warm."""
    brightness = photo.mean(-1, keepdim=True)
    coarse = functional.adaptive_avg_pool2d(brightness.permute(2, 0, 1)[None], 4)
    around = functional.interpolate(coarse, photo.shape[:2], mode="bilinear")[0].permute(1, 2, 0)
    tint = (brightness - 0.5) * torch.tensor([0.3, 0.05, -0.35])
    return (photo ** (0.3 + around) + tint).clamp(0, 1)


class Retoucher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        last = nn.Conv2d(16, LEVELS * 12, 1)
        nn.init.zeros_(last.weight)
        halving = [nn.Conv2d(3, 16, 3, 2, 1), nn.ReLU(), nn.Conv2d(16, 16, 3, 2, 1), nn.ReLU()]
        self.changes = nn.Sequential(*halving, last)
        self.guide_weights = nn.Parameter(torch.full((3,), 1 / 3))

    def forward(self, photo: Tensor) -> Tensor:
        thumbnail = functional.adaptive_avg_pool2d(photo.permute(2, 0, 1), THUMBNAIL)
        changes = self.changes(thumbnail).permute(1, 2, 0).reshape(CELLS, CELLS, LEVELS, 3, 4)
        result: Tensor = slicing.slice(torch.eye(3, 4) + changes, photo @ self.guide_weights, photo)
        return result


def decibels(result: Tensor, wanted: Tensor) -> float:
    return -10 * functional.mse_loss(result, wanted).log10().item()


def main(picture: str) -> None:
    torch.manual_seed(1)
    pixels = numpy.array(Image.open(HERE.parent / "data" / "astronaut.png").convert("RGB"))
    photo = torch.from_numpy(pixels) / 255
    network = Retoucher()
    optimiser = torch.optim.Adam(network.parameters(), 0.003)
    for _ in range(STEPS):
        top, left = torch.randint(len(photo) - CROP, (2,))
        crop = photo[top : top + CROP, left : left + CROP]
        optimiser.zero_grad()
        torch.autograd.backward(functional.mse_loss(network(crop), retouched(crop)))
        optimiser.step()

    result, wanted = network(photo).detach().clamp(0, 1), retouched(photo)
    side_by_side = (255 * torch.cat([photo, result, wanted], dim=1)).round().byte()
    Image.fromarray(side_by_side.numpy()).reduce(2).save(picture)
    before, after = decibels(photo, wanted), decibels(result, wanted)
    print(f"From {before:.1f} dB to {after:.1f} dB. {picture} has the photograph, the result and what was wanted.")
    if after < before + 10:
        sys.exit("The network has not learnt.")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "retouched.png")
