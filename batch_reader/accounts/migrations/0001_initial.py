from django.db import migrations, models

import batches.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="HostToken",
            fields=[
                ("id", batches.fields.NameField(max_length=64, primary_key=True, serialize=False)),
                ("user_id", batches.fields.NameField(max_length=64)),
                ("token_digest", batches.fields.NameField(max_length=64)),
                ("scopes", batches.fields.HostJSONField()),
                ("expires_at", batches.fields.UTCDateTimeField(null=True)),
                ("revoked_at", batches.fields.UTCDateTimeField(null=True)),
            ],
            options={
                "db_table": "personal_access_tokens",
                "abstract": False,
                "managed": False,
                "default_permissions": (),
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="HostUser",
            fields=[
                ("id", batches.fields.NameField(max_length=36, primary_key=True, serialize=False)),
                ("email", batches.fields.NameField(max_length=320)),
                ("password_hash", models.CharField(max_length=128, null=True)),
                ("token_version", models.IntegerField()),
                ("created_at", batches.fields.UTCDateTimeField()),
            ],
            options={
                "db_table": "users",
                "abstract": False,
                "managed": False,
                "default_permissions": (),
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="HostAccount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                ("host_user_id", models.CharField(max_length=64, unique=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
