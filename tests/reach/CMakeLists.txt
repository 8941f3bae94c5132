tc_tool_test(test_reach.py LABEL unit CLASSES Figures Comparison)
tc_tool_test(test_reach.py LABEL rules CLASSES BestAnswers)
