"""The seven models, from their libraries' definitions with random weights, as Relax modules."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import timm
import torch
import torchvision
import transformers
import tvm
from tvm.relax.frontend.torch import from_exported_program

IMAGE = (1, 3, 224, 224)
BERT_LAYERS = 12
BERT_LENGTHS = (16, 37)


@dataclass(frozen=True)
class Network:
    """`main` takes an input and then the weights. The first input is the one that is timed."""

    module: tvm.IRModule
    weights: list[Any]
    inputs: list[Any]
    expected: Any  # PyTorch's output for the first input.


def imported(model: Any, inputs: list[Any], dynamic_shapes: Any = None) -> Network:
    with torch.no_grad():
        expected = model.eval()(inputs[0]).numpy()
        program = torch.export.export(model, (inputs[0],), dynamic_shapes=dynamic_shapes)
        module, weights = tvm.relax.frontend.detach_params(from_exported_program(program, keep_params_as_input=True))
    return Network(module, weights["main"], [tensor.numpy() for tensor in inputs], expected)


def classifier(define: Callable[[], Any]) -> Network:
    torch.manual_seed(0)
    model = define()
    # With their initial statistics the batch norms let the signal die out, and any two outputs would be equal.
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
    with torch.no_grad():
        model.train()(torch.randn(2, *IMAGE[1:]))
    return imported(model, [torch.randn(IMAGE)])


class Encoder(torch.nn.Module):  # type: ignore[misc]
    """BERT from token ids to the last hidden state."""

    def __init__(self) -> None:
        super().__init__()
        config = transformers.BertConfig(num_hidden_layers=BERT_LAYERS, attn_implementation="eager")
        self.bert = transformers.BertModel(config, add_pooling_layer=False)

    def forward(self, tokens: Any) -> Any:
        # By default the positions are a slice of a table, whose length TVM cannot match with that of the tokens.
        positions = torch.arange(tokens.shape[1]).unsqueeze(0)
        embedded = self.bert.embeddings(tokens, token_type_ids=torch.zeros_like(tokens), position_ids=positions)
        return self.bert.encoder(embedded).last_hidden_state


def bert() -> Network:
    torch.manual_seed(0)
    inputs = [torch.randint(0, 30000, (1, length)) for length in BERT_LENGTHS]
    return imported(Encoder(), inputs, ({1: torch.export.Dim("length", min=2, max=512)},))


NETWORKS: dict[str, Callable[[], Network]] = {
    "ResNet-18": lambda: classifier(torchvision.models.resnet18),
    "ResNet-50": lambda: classifier(torchvision.models.resnet50),
    "MobileNet-V1": lambda: classifier(lambda: timm.create_model("mobilenetv1_100")),
    "MobileNet-V2": lambda: classifier(torchvision.models.mobilenet_v2),
    "EfficientNet-B0": lambda: classifier(torchvision.models.efficientnet_b0),
    "SqueezeNet": lambda: classifier(torchvision.models.squeezenet1_1),
    "BERT": bert,
}
