"""The pages that take a study from its files to a report: the explorer, with steps that write the study's files."""
