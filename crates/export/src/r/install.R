for (name in names(versions)) {
  if (!nzchar(system.file(package = name)) || packageVersion(name) < versions[[name]]) {
    install.packages(name, repos = "https://cloud.r-project.org")
  }
}
