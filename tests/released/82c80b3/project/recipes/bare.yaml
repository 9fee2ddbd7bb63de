description: The smallest image that makes a SIF
base: acme/empty:1
serve:
  model: acme/chat-7b
