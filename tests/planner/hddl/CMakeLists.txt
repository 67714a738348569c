htn_test(hddl_test . htn_property htn::runner)
