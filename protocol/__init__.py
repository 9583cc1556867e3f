"""What the parts share: messages, language tags, the audio format, settings and the lecture log."""
