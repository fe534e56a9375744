apiVersion: v2
name: ptolemy
description: llama.cpp Brains that give their GPU back when idle, and a memory that cites its sources.
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.30.0-0"
keywords: [llm, llama.cpp, rag, memory, operator]
