"""Loading and calling diffusers pipelines. Importing this module imports torch."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import diffusers
import torch

import zlavi
from zlavi_diffusion.files import Files
from zlavi_diffusion.precision import prepare_mixed
from zlavi_torch import Runtime


def read(class_name: str, files: Files, dtype: torch.dtype, **parts: Any) -> Any:
    """Load a pipeline or a model from disk. Call it within `Checkpoint.loading()`."""
    with _no_bars(), torch.random.fork_rng(devices=[]):
        return getattr(diffusers, class_name).from_pretrained(
            files.folder, variant=files.variant, dtype=dtype, local_files_only=True, **parts
        )


def prepare(pipeline: Any, runtime: Runtime, progress: zlavi.Progress, *, mixed: bool) -> None:
    """Make a pipeline ready for inference. With `mixed`, only some of it computes in bf16."""
    pipeline.set_progress_bar_config(disable=True)
    networks = {
        name: part
        for name, part in pipeline.components.items()
        if isinstance(part, torch.nn.Module)
    }
    for name, network in networks.items():
        _refuse_missing_weights(name, network)
        _lay_channels_last(network)
    if "vae" in networks:
        _decode_within_memory(networks["vae"])

    sizes = [sum(weight.nbytes for weight in one.parameters()) for one in networks.values()]
    if not runtime.has_room_for(sum(sizes)):
        _offload(pipeline, runtime, progress, largest_part=max(sizes))
        return
    for name, network in networks.items():
        if mixed:
            prepare_mixed(name, network, runtime)
        else:
            runtime.prepare(network)


def draw(pipeline: Any, prompts: Sequence[zlavi.Prompt], arguments: Mapping[str, Any]) -> list[Any]:
    """A Pillow image for each prompt, or None where a safety checker blanked it."""
    # Noise made on the processor, by a generator for each picture, depends on no batch or device.
    generators = [torch.Generator().manual_seed(prompt.seed) for prompt in prompts]
    pixels = pipeline(
        prompt=[prompt.text for prompt in prompts],
        generator=generators,
        output_type="np",
        **arguments,
        **_schedule(pipeline, arguments.get("num_inference_steps")),
    ).images
    if not torch.from_numpy(pixels).isfinite().all():
        raise ValueError("its numbers overflowed. Try another --precision.")
    # Pipelines report a checker's verdict under different names, but all paint the picture black.
    return [image if image.getbbox() else None for image in pipeline.numpy_to_pil(pixels)]


def _schedule(pipeline: Any, steps: int | None) -> dict[str, None]:
    """Sana Sprint's default schedule has two steps, and it refuses any other number."""
    fixed = "intermediate_timesteps" in inspect.signature(pipeline.__call__).parameters
    return {"intermediate_timesteps": None} if fixed and steps not in (None, 2) else {}


def _offload(pipeline: Any, runtime: Runtime, progress: zlavi.Progress, largest_part: int) -> None:
    """Keep the weights in the machine's memory, and move each to the card when it is needed."""
    if runtime.has_room_for(largest_part):
        pipeline.enable_model_cpu_offload(device=runtime.device)
        piece = "part"
    else:
        pipeline.enable_sequential_cpu_offload(device=runtime.device)
        piece = "layer"
    progress.notice(
        f"The generator does not fit on {runtime.device}, so it moves there one {piece} at a time. "
        "A smaller model would be faster."
    )


def _decode_within_memory(autoencoder: Any) -> None:
    """A decoder takes most of a pipeline's working memory, so it gets one picture at a time."""
    if hasattr(autoencoder, "use_slicing"):
        autoencoder.enable_slicing()
    decode = autoencoder.decode

    def decode_or_raise(*arguments: Any, **options: Any) -> Any:
        try:
            return decode(*arguments, **options)
        except torch.OutOfMemoryError as error:
            # Sana's pipelines swallow torch's error, and then fail for want of a picture.
            raise MemoryError(str(error)) from error

    autoencoder.decode = decode_or_raise


def _refuse_missing_weights(name: str, part: torch.nn.Module) -> None:
    """Both libraries only warn: diffusers leaves the weight empty, transformers makes one up."""
    weights = dict(part.named_parameters())
    # transformers marks those that it read from a file.
    marked = {key for key, weight in weights.items() if hasattr(weight, "_is_hf_initialized")}
    for key, weight in weights.items():
        if weight.is_meta or (marked and key not in marked):
            raise ValueError(f"its {name} lacks the weight {key}.")


def _lay_channels_last(part: torch.nn.Module) -> None:
    """The layout that oneDNN and cuDNN convolve in. Any other is converted at every layer."""
    for layer in part.modules():
        if isinstance(layer, torch.nn.Conv2d):
            layer.weight.data = layer.weight.data.contiguous(memory_format=torch.channels_last)


@contextmanager
def _no_bars() -> Iterator[None]:
    logging = diffusers.utils.logging
    with ExitStack() as stack:
        if logging.is_progress_bar_enabled():
            stack.callback(logging.enable_progress_bar)
            logging.disable_progress_bar()
        yield
