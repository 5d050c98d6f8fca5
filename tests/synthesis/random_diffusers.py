"""Small diffusers pipelines with random weights. Each `save_` function returns its folder."""

import string

import diffusers
import torch
import transformers

WIDTH = 32
SIDE = 32
"""The side of the diffusers pipelines' pictures."""
_SMALL_TRANSFORMER = {
    "hidden_size": WIDTH,
    "intermediate_size": WIDTH,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
}


def save_stable_diffusion(folder, blanks_everything=None):
    """It has a safety checker if `blanks_everything` is True or False."""
    torch.manual_seed(0)
    checked = blanks_everything is not None
    diffusers.StableDiffusionPipeline(
        vae=_autoencoder(),
        text_encoder=transformers.CLIPTextModel(_text_config()),
        tokenizer=_tokenizer(),
        unet=_unet(cross_attention_dim=WIDTH),
        scheduler=_scheduler(),
        safety_checker=_safety_checker(blanks_everything) if checked else None,
        feature_extractor=transformers.CLIPImageProcessor(size=8, crop_size=8) if checked else None,
        requires_safety_checker=False,
    ).save_pretrained(folder)
    return folder


def save_sdxl(folder):
    torch.manual_seed(0)
    diffusers.StableDiffusionXLPipeline(
        vae=_autoencoder(),
        text_encoder=transformers.CLIPTextModel(_text_config()),
        text_encoder_2=transformers.CLIPTextModelWithProjection(_text_config()),
        tokenizer=_tokenizer(),
        tokenizer_2=_tokenizer(),
        unet=_unet(
            cross_attention_dim=2 * WIDTH,
            addition_embed_type="text_time",
            addition_time_embed_dim=8,
            projection_class_embeddings_input_dim=6 * 8 + WIDTH,
        ),
        scheduler=_scheduler(),
    ).save_pretrained(folder)
    return folder


def save_flux(folder):
    torch.manual_seed(0)
    t5 = transformers.T5Config(vocab_size=64, d_model=WIDTH, d_ff=WIDTH, d_kv=8, num_layers=1)
    diffusers.FluxPipeline(
        vae=_autoencoder(shift_factor=0.1),
        text_encoder=transformers.CLIPTextModel(_text_config()),
        text_encoder_2=transformers.T5EncoderModel(t5),
        tokenizer=_tokenizer(),
        tokenizer_2=_tokenizer(),
        transformer=diffusers.FluxTransformer2DModel(
            in_channels=16,
            num_layers=1,
            num_single_layers=1,
            attention_head_dim=16,
            num_attention_heads=2,
            joint_attention_dim=WIDTH,
            pooled_projection_dim=WIDTH,
            axes_dims_rope=(4, 4, 8),
        ),
        scheduler=diffusers.FlowMatchEulerDiscreteScheduler(),
    ).save_pretrained(folder)
    return folder


def save_lcm(folder):
    torch.manual_seed(0)
    diffusers.LatentConsistencyModelPipeline(
        vae=_autoencoder(),
        text_encoder=transformers.CLIPTextModel(_text_config()),
        tokenizer=_tokenizer(),
        unet=_unet(cross_attention_dim=WIDTH, time_cond_proj_dim=8),
        scheduler=diffusers.LCMScheduler(steps_offset=1),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).save_pretrained(folder)
    return folder


def save_sana_sprint(folder):
    torch.manual_seed(0)
    gemma = transformers.Gemma2Config(
        vocab_size=64, head_dim=8, num_key_value_heads=2, **_SMALL_TRANSFORMER
    )
    halves = {
        "block_out_channels": (8, 8),
        "layers_per_block": (1, 1),
        "qkv_multiscales": ((), ()),
    }
    diffusers.SanaSprintPipeline(
        tokenizer=_tokenizer(),
        text_encoder=transformers.Gemma2Model(gemma),
        vae=diffusers.AutoencoderDC(
            latent_channels=4,
            **{
                f"{half}_{name}": halves[name] for half in ("encoder", "decoder") for name in halves
            },
        ),
        transformer=diffusers.SanaTransformer2DModel(
            in_channels=4,
            out_channels=4,
            num_layers=1,
            num_attention_heads=2,
            attention_head_dim=4,
            num_cross_attention_heads=2,
            cross_attention_head_dim=4,
            cross_attention_dim=8,
            caption_channels=WIDTH,
            guidance_embeds=True,
        ),
        scheduler=diffusers.SCMScheduler(),
    ).save_pretrained(folder)
    return folder


def save_tiny_decoder(folder):
    torch.manual_seed(0)
    diffusers.AutoencoderTiny(
        encoder_block_out_channels=(8, 8),
        decoder_block_out_channels=(8, 8),
        num_encoder_blocks=(1, 1),
        num_decoder_blocks=(1, 1),
    ).save_pretrained(folder)
    return folder


def _tokenizer():
    letters = [letter + end for letter in string.ascii_lowercase for end in ("", "</w>")]
    words = ["<|startoftext|>", "<|endoftext|>", "?", *letters]
    vocabulary = {word: number for number, word in enumerate(words)}
    return transformers.CLIPTokenizer(vocabulary, [], unk_token="?", model_max_length=77)


def _text_config():
    return transformers.CLIPTextConfig(
        vocab_size=64, bos_token_id=0, eos_token_id=1, projection_dim=WIDTH, **_SMALL_TRANSFORMER
    )


def _unet(**options):
    return diffusers.UNet2DConditionModel(
        sample_size=SIDE // 2,
        block_out_channels=(16, 32),
        layers_per_block=1,
        norm_num_groups=4,
        attention_head_dim=2,
        down_block_types=("DownBlock2D", "CrossAttnDownBlock2D"),
        up_block_types=("CrossAttnUpBlock2D", "UpBlock2D"),
        **options,
    )


def _autoencoder(**options):
    return diffusers.AutoencoderKL(
        block_out_channels=(8, 8),
        norm_num_groups=4,
        down_block_types=("DownEncoderBlock2D",) * 2,
        up_block_types=("UpDecoderBlock2D",) * 2,
        **options,
    )


def _scheduler():
    """SDXL Turbo's kind, which draws fresh noise at every step."""
    return diffusers.EulerAncestralDiscreteScheduler(timestep_spacing="trailing", steps_offset=1)


def _safety_checker(blanks_everything):
    from diffusers.pipelines.stable_diffusion import StableDiffusionSafetyChecker

    vision = _SMALL_TRANSFORMER | {"image_size": 8, "patch_size": 4}
    checker = StableDiffusionSafetyChecker(transformers.CLIPConfig(vision_config=vision))
    checker.concept_embeds_weights.data.fill_(-2 if blanks_everything else 2)  # Cosine thresholds.
    return checker
