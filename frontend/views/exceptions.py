from django.urls import path

from frontend.views.overview import overview

urlpatterns = [path("", overview, name="exceptions")]
