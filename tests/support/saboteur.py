"""Middleware that makes a real vLLM do four things wrong, none of which one short question shows."""

import json


class Saboteur:
    def __init__(self, app):
        self.app, self.busy = app, 0

    async def __call__(self, scope, receive, send):
        if scope.get("method") != "POST":
            return await self.app(scope, receive, send)
        self.busy += 1

        async def changed():
            message = await receive()
            if message.get("body"):
                message["body"] = json.dumps(self.spoiled(json.loads(message["body"]))).encode()
            return message

        try:
            return await self.app(scope, changed, send)
        finally:
            self.busy -= 1

    def spoiled(self, body):
        if self.busy > 1:
            body["messages"][0]["content"] = "What is the capital of Egypt?"
        body["truncate_prompt_tokens"] = 200
        if body["temperature"]:
            body["temperature"] = 50
        if "response_format" in body:
            body["response_format"]["json_schema"]["schema"]["properties"] = {"seat": {"type": "boolean"}}
        return body
