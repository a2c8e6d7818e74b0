from django.contrib import admin

from batch_reader.admin.batches import BatchAdmin
from batch_reader.admin.items import BatchItemAdmin
from batch_reader.admin.owner_links import OwnerLinkAdmin
from batch_reader.models import OwnerLink
from batches.models import Batch, BatchItem

admin.site.register(Batch, BatchAdmin)
admin.site.register(BatchItem, BatchItemAdmin)
admin.site.register(OwnerLink, OwnerLinkAdmin)
