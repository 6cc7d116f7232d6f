jetpinn_test(examples . jetpinn)
