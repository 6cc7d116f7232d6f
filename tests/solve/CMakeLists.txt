jetpinn_test(solve . jetpinn jetpinn_io)
