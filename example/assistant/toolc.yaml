providers: [anthropic]
