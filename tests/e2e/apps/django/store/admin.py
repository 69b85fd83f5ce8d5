from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from .models import Customer, Line, Order, Product


@admin.register(Customer)
class CustomerAdmin(admin.ModelAdmin):
    list_display = ["name", "email"]
    list_filter = ["newsletter"]
    search_fields = ["name", "email"]


@admin.register(Product)
class ProductAdmin(admin.ModelAdmin):
    list_display = ["name", "price", "in_stock"]
    list_editable = ["price"]
    list_filter = ["in_stock"]
    search_fields = ["name", "barcode"]


class LineInline(admin.TabularInline):
    model = Line
    raw_id_fields = ["product"]
    extra = 2


@admin.register(Order)
class OrderAdmin(admin.ModelAdmin):
    actions = ["mark_shipped"]
    inlines = [LineInline]
    list_display = ["__str__", "customer", "shipped"]
    raw_id_fields = ["customer"]

    @admin.action(description="Mark as shipped")
    def mark_shipped(self, request: HttpRequest, queryset: QuerySet) -> None:
        queryset.update(shipped=True)
