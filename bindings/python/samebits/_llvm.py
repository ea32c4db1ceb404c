"""Compiles a kernel's LLVM IR for this processor with llvmlite. The compiled part calls this."""

import functools
import os
import sys
import threading
import warnings
from typing import Any

# The oldest that reads what the printer writes. llvmlite 0.45 has it.
_OLDEST_LLVM = 20
# About 64 sines. Beyond it LLVM's optimizations take seconds, and their time grows faster than the code.
_MOST_OPTIMIZED_LINES = 30_000

# A child must not find LLVM in the middle of another thread's work.
_LOCK = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
    )


@functools.cache
def _binding() -> Any:
    """llvmlite's binding, or None if kernels must be interpreted."""
    try:
        import llvmlite
    except ImportError:
        return None
    try:
        from llvmlite import binding

        if binding.llvm_version_info[0] < _OLDEST_LLVM:
            raise ImportError(f"it is version {llvmlite.__version__}, and 0.45 is needed")
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        binding.check_jit_execution()
    except (ImportError, OSError) as error:
        advice = "kernels are interpreted, with the same bits but more slowly"
        warnings.warn(f"llvmlite cannot be used ({error}), so {advice}", RuntimeWarning, 2)
        return None
    return binding


def compile(text: str, entry: str, features: str) -> tuple[int, object] | None:
    """The function's address, and the object that keeps it there."""
    with _LOCK:
        llvm = _binding()
        if llvm is None:
            return None
        target = llvm.Target.from_triple(llvm.get_process_triple())
        # The processor's name only tunes the code. Naming it as the target would allow instructions
        # beyond the device's level.
        text = text.replace("nounwind", f'nounwind "tune-cpu"="{llvm.get_host_cpu_name()}"')
        level = 2 if text.count("\n") <= _MOST_OPTIMIZED_LINES else 0
        machine = target.create_target_machine(features=features, opt=level, jit=True)
        # Types and constants last as long as their context, so each kernel has its own.
        context = llvm.create_context()
        module = llvm.parse_assembly(text, context)
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        options = llvm.create_pipeline_tuning_options(speed_level=level)
        options.loop_vectorization = options.slp_vectorization = options.loop_unrolling = False
        builder = llvm.create_pass_builder(machine, options)
        builder.getModulePassManager().run(module, builder)
        if folder := os.environ.get("SAMEBITS_DUMP"):
            _dump(folder, text, machine.emit_assembly(module.clone()))
        engine = llvm.create_mcjit_compiler(module, machine)
        engine.finalize_object()
        return engine.get_function_address(entry), _Code(engine, context)


class _Code:
    def __init__(self, engine: Any, context: Any) -> None:
        self._engine, self._context = engine, context

    def __del__(self, is_finalizing: Any = sys.is_finalizing) -> None:
        # The engine's module must go before its context. At exit, llvmlite may be gone already.
        if not is_finalizing():
            self._engine.close()


def _dump(folder: str, text: str, assembly: str) -> None:
    import zlib

    stem = os.path.join(folder, f"kernel-{zlib.crc32(text.encode()):08x}")
    for extension, source in ("ll", text), ("s", assembly):
        with open(f"{stem}.{extension}", "w", encoding="utf-8") as file:
            file.write(source)
