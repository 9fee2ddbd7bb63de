description: A locked recipe with a profile
base: debootstrap:trixie
python: "3.13"
apt: [python3]
pip: [six]
files: [{path: motd.txt, to: /etc/}]
env: {TEAM: language}
verify: {imports: [six]}
serve:
  model: acme/chat-7b
  revision: v2
  env: {VLLM_LOGGING_LEVEL: INFO}
  args: {max-model-len: 4096, enforce-eager: true, served-model-name: [chat, default]}
  smoke:
    questions: [{ask: "What is the capital of Peru?", expect: Lima}]
profiles:
  short: {args: {max-model-len: 512}}
