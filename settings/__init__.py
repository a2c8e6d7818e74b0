"""The checkout's own settings. Not in the wheel, where they would shadow a user's."""
