htn_test(any_test . htn_property)
