"""The streaming policy for models that write in step with the audio, and know when each word was said."""
