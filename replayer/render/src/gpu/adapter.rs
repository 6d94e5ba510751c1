//! Choosing the graphics adapter.

use std::sync::{PoisonError, RwLock};

use crate::{Backend, Error};

static CHOSEN: RwLock<Option<String>> = RwLock::new(None);

/// Has every later [`Renderer`](crate::Renderer) of this process use the first adapter whose
/// [name](crate::Renderer::adapter) contains `name`, in any letter case. With `None`, the default,
/// the fastest is used.
pub fn choose_adapter(name: Option<&str>) {
    let name = name.map(str::trim).filter(|name| !name.is_empty());
    *CHOSEN.write().unwrap_or_else(PoisonError::into_inner) = name.map(str::to_owned);
}

/// The adapter's own name, with its backend and driver.
pub(super) fn name(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    format!("{} ({}, {})", info.name, info.backend, info.driver_info)
}

pub(super) fn find(backend: Backend) -> Result<wgpu::Adapter, Error> {
    let in_order: &[wgpu::Backends] = match backend {
        Backend::Auto => &[wgpu::Backends::PRIMARY, wgpu::Backends::GL],
        Backend::Vulkan => &[wgpu::Backends::VULKAN],
        Backend::Gl => &[wgpu::Backends::GL],
        Backend::Dx12 => &[wgpu::Backends::DX12],
        Backend::Metal => &[wgpu::Backends::METAL],
    };
    let mut instances = in_order.iter().copied().map(instance);
    let Some(wanted) = CHOSEN.read().unwrap_or_else(PoisonError::into_inner).clone() else {
        return instances.find_map(|it| fastest(&it)).ok_or(Error::NoAdapter { backend });
    };
    let mut found = Vec::new();
    let all = |it: wgpu::Instance| pollster::block_on(it.enumerate_adapters(wgpu::Backends::all()));
    for adapter in instances.flat_map(all) {
        if name(&adapter).to_lowercase().contains(&wanted.to_lowercase()) {
            return Ok(adapter);
        }
        found.push(name(&adapter));
    }
    match found.is_empty() {
        true => Err(Error::NoAdapter { backend }),
        false => Err(Error::UnknownAdapter { wanted, backend, found }),
    }
}

fn instance(backends: wgpu::Backends) -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        // The same in debug and release builds, so that both compile the same shaders.
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    })
}

fn fastest(instance: &wgpu::Instance) -> Option<wgpu::Adapter> {
    let request = instance.request_adapter(&wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    });
    pollster::block_on(request).ok()
}
