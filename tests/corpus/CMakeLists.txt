tc_tool_test(test_corpus.py LABEL corpus
  CLASSES ScoreIgnoringOverflow ScoreOnMachineIntegers CpuKernels PtxKernels Dumps Selects Verification)
tc_tool_test(test_corpus.py LABEL gpu CLASSES GpuKernels)
tc_tool_test(test_results.py LABEL corpus
  CLASSES FusedKernelResults NestedKernelResults ThreadedKernelResults DumpResults)
