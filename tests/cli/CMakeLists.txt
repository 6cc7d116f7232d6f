jetpinn_test(cli . nlohmann_json::nlohmann_json)
add_dependencies(cli_test jetpinn_cli)
target_compile_definitions(cli_test PRIVATE JETPINN_COMMAND="$<TARGET_FILE:jetpinn_cli>")
