"""Compile the Cython kernels. Everything else about the package is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

CHECKED = bool(os.environ.get("HBBP_CHECKED"))  # bounds checks, for `make sanitize`


class BuildKernels(build_ext):
    command_name = "build_ext"  # or an editable install ignores its options

    def build_extension(self, ext):
        if self.compiler.compiler_type != "msvc":
            # Without fused multiply-adds every instruction set rounds alike. Without trapping
            # maths the compiler may vectorise comparisons.
            ext.extra_compile_args = ["-O3", "-ffp-contract=off", "-fno-trapping-math"]
            ext.extra_compile_args += ["-fno-math-errno"]
            ext.extra_compile_args += [] if CHECKED else ["-g0"]
        super().build_extension(ext)


setup(
    cmdclass={"build_ext": BuildKernels},
    options={"build_ext": {"parallel": True}},
    ext_modules=cythonize(
        [
            Extension(".".join(source.with_suffix("").parts), [source.as_posix()])
            for source in sorted(Path("hbbp").rglob("*.pyx"))
        ],
        build_dir="build/checked" if CHECKED else "build/generated",
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
            "binding": False,  # plain built-in methods are quicker to call
            "freethreading_compatible": True,
        },
    ),
)
