# Models that are judged without asking the Hub. `config` has the keys of their config.json.
# `weights` counts values, worked out from the shapes; at 2 bytes a float and 17/32 an MXFP4 value, they
# add up to the tensor bytes of the published checkpoints.
openai/gpt-oss-120b:
  config: &gpt-oss
    model_type: gpt_oss
    architectures: [GptOssForCausalLM]
    num_hidden_layers: 36
    num_local_experts: 128
    num_attention_heads: 64
    num_key_value_heads: 8
    head_dim: 64
    hidden_size: 2880
    intermediate_size: 2880
    sliding_window: 128
    max_position_embeddings: 131072
    vocab_size: 201088
    dtype: bfloat16
    quantization_config: {quant_method: mxfp4}
  weights: {floats: 2167371072, mxfp4: 114661785600}
  source: https://github.com/openai/gpt-oss, gpt_oss/torch/model.py at 7b58334
openai/gpt-oss-20b:
  config: {<<: *gpt-oss, num_hidden_layers: 24, num_local_experts: 32}
  weights: {floats: 1804459584, mxfp4: 19110297600}
  source: public copies of the model's config.json and model.safetensors.index.json
