module github.com/umpire/umpire/tools/compat

go 1.26.0
