"""A small network of symbolic batch size, under TVM's own fusion and schedules, with and without the pass."""

import re
import unittest
from typing import Any

import lowering
import numpy as np
import tvm
from tvm import relax, tirx
from tvm.relax.frontend import nn
from tvm_support import build, module_of, one_thread_at_a_time, run

from tc_rewrite.tvm import InPipeline, Optimize


class Network(nn.Module):
    def __init__(self) -> None:
        self.convolution = nn.Conv2D(4, 6, 3, padding=1)
        self.depthwise = nn.Conv2D(6, 6, 3, stride=2, padding=1, groups=6)
        self.norm = nn.LayerNorm(49)
        self.linear = nn.Linear(6 * 49, 10)

    def forward(self, x: Any) -> Any:
        x = nn.silu(self.depthwise(nn.relu(self.convolution(x))))
        x = nn.permute_dims(self.norm(nn.reshape(x, [-1, 6, 49])), [0, 2, 1])
        return nn.softmax(self.linear(nn.reshape(x, [-1, 6 * 49])))


class Model(unittest.TestCase):
    def setUp(self) -> None:
        spec = {"forward": {"x": nn.spec.Tensor(["batch", 4, 14, 14], "float32")}}
        self.module, self.weights = Network().export_tvm(spec)
        self.random = np.random.default_rng(0)

    def array(self, shape: Any) -> Any:
        return self.random.normal(0, 0.3, [int(size) for size in shape]).astype("float32")

    def build_both(self, target: Any) -> tuple[Any, Any, lowering.Recorder]:
        module, optimize = lowering.scheduled(self.module, target), Optimize()
        recorder = lowering.Recorder(optimize)
        plain, optimized = lowering.built(module, target), lowering.built(module, target, InPipeline(recorder))
        before, after = zip(*recorder.censuses(), strict=True)
        self.assertEqual(optimize.report.converted, len(before))
        self.assertGreaterEqual(optimize.report.changed, 3)
        self.assertTrue(all(new.cost <= old.cost for old, new in zip(before, after, strict=True)))
        self.assertLess(sum(new.divisions for new in after), sum(old.divisions for old in before))
        return plain, optimized, recorder

    def test_outputs_are_equal_on_the_cpu(self) -> None:
        *executables, _ = self.build_both(lowering.CPU)
        weights = [tvm.runtime.tensor(self.array(weight.shape)) for _, weight in self.weights]
        for batch in (1, 3):
            x = tvm.runtime.tensor(self.array([batch, 4, 14, 14]))
            plain, optimized = (relax.VirtualMachine(e, tvm.cpu())["forward"](x, *weights).numpy() for e in executables)
            self.assertEqual(len(np.unique(plain)), batch * 10)
            self.assertEqual(plain.tobytes(), optimized.tobytes())

    def test_gpu_kernels_keep_their_structure_and_accesses(self) -> None:
        plain, optimized, recorder = self.build_both(lowering.GPU)
        sources = [lowering.cuda_source(executable) for executable in (plain, optimized)]
        self.assertNotEqual(*sources)
        for form in (r"__syncthreads", r"__launch_bounds__\(\d+\)", r"__shared__ .*", r"\(float[24]\*\)"):
            kept = [sorted(re.findall(form, source)) for source in sources]
            self.assertTrue(kept[0], form)
            self.assertEqual(kept[0], kept[1], form)

        pairs = {name: pair for name, pair in recorder.functions().items() if not pair[0].same_as(pair[1])}
        libraries = [
            build(module_of({name: one_thread_at_a_time(pair[side]) for name, pair in pairs.items()}), simplify=True)
            for side in (0, 1)
        ]
        for name, (func, _) in pairs.items():
            arguments = [self.argument(parameter) for parameter in func.params]
            self.assertEqual(run(libraries[0][name], arguments), run(libraries[1][name], arguments), name)

    def argument(self, parameter: Any, batch: int = 3) -> Any:
        if not tirx.is_buffer_var(parameter):
            return batch
        sizes = [size if isinstance(size, tirx.IntImm) else batch for size in parameter.ty.shape]
        return self.array(sizes).astype(str(parameter.dtype))


if __name__ == "__main__":
    unittest.main()
