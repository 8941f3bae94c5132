#include <tc/rules/gtest.h>

TC_TEST_RULES(MyRules, RULES_DIR "/my.rules");
TC_TEST_RULES(Missing, RULES_DIR "/missing.rules");
