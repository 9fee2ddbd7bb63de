extends: vllm-openai
serve:
  args: {tensor-parallel-size: 2, max-num-seqs: 64}
