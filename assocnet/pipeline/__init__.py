"""The build: its stages, guards, history and scheduler."""

lazy from assocnet.analytics.precompilation import precompile_kernels

__all__ = ["precompile_kernels"]
